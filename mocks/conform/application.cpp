#include "conform/application.h"

#include <stdexcept>
#include <utility>

namespace consul_sync::mocks::conform {

Application::Application()
    : server_(
          listen_on_loopback([this](const http::Request&) { return http::Reply{healthy_ ? 200 : 503}; })) {}

std::unique_ptr<http::Server> listen_on_loopback(http::Server::Handler handler) {
  auto server = http::Server::listen("127.0.0.1:0", std::move(handler));
  if (!server) throw std::runtime_error{server.error().message};
  return std::move(*server);
}

}  // namespace consul_sync::mocks::conform
