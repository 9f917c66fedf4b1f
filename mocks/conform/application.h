#pragma once

#include <atomic>
#include <memory>

#include "http/server.h"

namespace consul_sync::mocks::conform {

/// What listens at a declared service's port, for a real agent or a registrar that runs the checks.
class Application {
 public:
  /// Throws if it cannot listen.
  Application();

  [[nodiscard]] int port() const { return server_->port(); }
  /// From now on it answers 503.
  void fall_sick() { healthy_ = false; }

 private:
  std::atomic<bool> healthy_{true};
  std::unique_ptr<http::Server> server_;
};

/// Serves a free port of loopback. Throws if it cannot.
std::unique_ptr<http::Server> listen_on_loopback(http::Server::Handler handler);

}  // namespace consul_sync::mocks::conform
