#pragma once

#include "consul/http.h"

namespace consul_sync::consul {

/// Something that answers Consul's HTTP requests. `Client` is the real one, and documents the calls.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual Result<HttpReply> send(HttpRequest request) = 0;
  virtual Result<bool> reload() = 0;
  virtual void cancel() = 0;
};

}  // namespace consul_sync::consul
