#include "consul_sync/mocks/fake_server.h"

#include <chrono>
#include <cstdio>
#include <utility>

#include "front/routes.h"
#include "http/server.h"

namespace consul_sync::mocks {

Result<FakeServer> FakeServer::listen(const FakeAgent& agent, const std::string& address) {
  const auto& options = Core::of(agent)->options();
  const auto idle_timeout =
      options.idle_timeout.value_or(std::chrono::minutes{options.profile == Profile::current ? 2 : 0});
  const auto serve = [agent, started = agent.clock().now()](const http::Request& request) {
    auto reply = request.path.starts_with("/fake/") ? serve_control(agent, started, request)
                                                    : serve_consul(*Core::of(agent), request);
    // The program under test may swallow the 501.
    if (is_not_modelled(reply)) std::fprintf(stderr, "%s\n", reply.body.c_str());
    return reply;
  };
  auto listening = http::Server::listen(address, serve, idle_timeout);
  if (!listening) return fail(listening.error());
  FakeServer server;
  server.address_ = (*listening)->address();
  server.serving_ = std::move(*listening);
  return server;
}

}  // namespace consul_sync::mocks
