#include "consul_sync/mocks/fake_server.h"

#include <chrono>
#include <utility>

#include "front/routes.h"
#include "http/server.h"

namespace consul_sync::mocks {

Result<FakeServer> FakeServer::listen(const FakeAgent& agent, const std::string& address) {
  const auto& options = Core::of(agent)->options();
  const auto idle_timeout =
      options.idle_timeout.value_or(std::chrono::minutes{options.profile == Profile::current ? 2 : 0});
  const auto serve = [agent](const http::Request& request) {
    return request.path.starts_with("/fake/") ? serve_control(agent, request)
                                              : serve_consul(*Core::of(agent), request);
  };
  auto listening = http::Server::listen(address, serve, idle_timeout);
  if (!listening) return fail(listening.error());
  FakeServer server;
  server.address_ = (*listening)->address();
  server.serving_ = std::move(*listening);
  return server;
}

}  // namespace consul_sync::mocks
