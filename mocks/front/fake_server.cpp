#include "consul_sync/mocks/fake_server.h"

#include <utility>

#include "front/routes.h"
#include "http/server.h"

namespace consul_sync::mocks {

Result<FakeServer> FakeServer::listen(const FakeAgent& agent, const std::string& address) {
  auto listening = http::Server::listen(address, [agent](const http::Request& request) {
    return request.path.starts_with("/fake/") ? serve_control(agent, request)
                                              : serve_consul(*Core::of(agent), request);
  });
  if (!listening) return fail(listening.error());
  FakeServer server;
  server.address_ = (*listening)->address();
  server.serving_ = std::move(*listening);
  return server;
}

}  // namespace consul_sync::mocks
