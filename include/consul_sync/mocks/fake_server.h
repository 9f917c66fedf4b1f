#pragma once

#include <memory>
#include <string>

#include "consul_sync/mocks/fake_agent.h"

namespace consul_sync::mocks {

/// Serves a fake agent over HTTP until it is destroyed. It has Consul's routes, and routes under `/fake/`
/// that control the agent.
class FakeServer {
 public:
  /// `address` is `host:port`. Port 0 picks a free one.
  static Result<FakeServer> listen(const FakeAgent& agent, const std::string& address = "127.0.0.1:0");

  /// `host:port`, with the port in use.
  [[nodiscard]] std::string address() const { return address_; }

 private:
  FakeServer() = default;

  std::string address_;
  std::shared_ptr<void> serving_;
};

}  // namespace consul_sync::mocks
