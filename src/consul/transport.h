#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/interface.h"
#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync::consul {

struct HttpRequest {
  enum class Method { get, put };

  Method method{};
  std::string target;  ///< Already escaped; it is sent as it is.
  std::string body;
  Secret token;
  Duration timeout{};
  Secret token_in_body{};  ///< A token that the body holds, and that an error message must not repeat.
  /// A transport may give this the first pieces of a successful reply, and leave them out of its `body`.
  std::function<void(std::string_view)> on_body{};
};

struct HttpReply {
  int status{};
  std::string body;
  std::string index;        ///< `X-Consul-Index`
  bool filtered_by_acls{};  ///< `X-Consul-Results-Filtered-By-ACLs`
};

/// Something that answers Consul's HTTP requests. `Client` is the real one, and documents the calls.
class Transport : public Interface {
 public:
  virtual Result<HttpReply> send(HttpRequest request) = 0;
  virtual Result<bool> reload() = 0;
  virtual void cancel() = 0;
};

}  // namespace consul_sync::consul
