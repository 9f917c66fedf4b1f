#include "daemon/presence.h"

#include <string>
#include <tuple>

#include "consul/endpoint.h"
#include "daemon/unix_socket.h"
#include "model/ids.h"

namespace consul_sync::daemon {
namespace {

UnixAddress presence_address(const Owner& owner, const AgentConfig& agent) {
  auto endpoint = consul::parse_endpoint(agent.address, agent.use_tls).value_or(http::Endpoint{});
  // `localhost` and `127.0.0.1` name the same agent.
  if (endpoint.port != 0 && endpoint.is_local()) endpoint.host.clear();
  return UnixAddress{"@consul-sync/" + hash_of({owner.str(), endpoint.host, std::to_string(endpoint.port)})};
}

}  // namespace

Descriptor announce_presence(const Owner& owner, const AgentConfig& agent) {
  const auto address = presence_address(owner, agent);
  auto held = datagram_socket();
  std::ignore = bind(held.get(), address.get(), address.size());
  shutdown(held.get(), SHUT_RD);
  return held;
}

bool is_present(const Owner& owner, const AgentConfig& agent) {
  const auto address = presence_address(owner, agent);
  return ::connect(datagram_socket().get(), address.get(), address.size()) == 0;
}

}  // namespace consul_sync::daemon
