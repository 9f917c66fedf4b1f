#include "consul_sync/mocks/fake_server.h"

#include <utility>

#include "front/routes.h"
#include "http/server.h"

namespace consul_sync::mocks {

Result<FakeServer> FakeServer::listen(const FakeAgent& agent, const std::string& address) {
  auto listening = http::Server::listen(address, [agent](const http::Request& request) {
    auto handle = agent;
    return request.path.starts_with("/fake/") ? serve_control(handle, request)
                                              : serve_consul(*core_of(agent), request);
  });
  if (!listening) return fail(listening.error());
  FakeServer server;
  server.server_ = std::move(*listening);
  return server;
}

std::string FakeServer::address() const { return server_->address(); }

}  // namespace consul_sync::mocks
