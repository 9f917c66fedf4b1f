#include "daemon/presence.h"

#include <cerrno>
#include <chrono>
#include <string>
#include <thread>

#include "base/text.h"
#include "consul/endpoint.h"
#include "daemon/unix_socket.h"
#include "model/ids.h"

namespace consul_sync::daemon {
namespace {

UnixAddress presence_address(const Owner& owner, const AgentConfig& agent, Lifetime lifetime) {
  auto endpoint = consul::parse_endpoint(agent.address, agent.use_tls).value_or(http::Endpoint{});
  // `localhost` and `127.0.0.1` name the same agent.
  if (endpoint.port != 0 && endpoint.is_local()) endpoint.host.clear();
  const auto hash = hash_of({owner.str(), endpoint.host, std::to_string(endpoint.port)});
  const auto* kind = lifetime == Lifetime::outlive_process ? ""
                     : lifetime == Lifetime::elected       ? "/elected"
                                                           : "/tied";
  return UnixAddress{"@consul-sync/" + hash + kind};
}

}  // namespace

Descriptor announce_presence(const Owner& owner, const AgentConfig& agent, Lifetime lifetime,
                             const Log& log) {
  const auto address = presence_address(owner, agent, lifetime);
  auto held = datagram_socket();
  const auto is_taken = [&] {
    return bind(held.get(), address.get(), address.size()) != 0 && errno == EADDRINUSE;
  };
  if (is_taken() && lifetime == Lifetime::outlive_process) {
    log(LogLevel::warning,
        "another consul-sync with the owner " + in_quotes(owner.str()) +
            " is running, so this one is waiting for it to end; to run both, give each its own --owner");
    while (is_taken()) std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }
  shutdown(held.get(), SHUT_RD);
  return held;
}

bool is_present(const Owner& owner, const AgentConfig& agent, Lifetime lifetime) {
  const auto address = presence_address(owner, agent, lifetime);
  return ::connect(datagram_socket().get(), address.get(), address.size()) == 0;
}

bool is_present(const Owner& owner, const AgentConfig& agent) {
  return is_present(owner, agent, Lifetime::outlive_process) ||
         is_present(owner, agent, Lifetime::end_with_process);
}

}  // namespace consul_sync::daemon
