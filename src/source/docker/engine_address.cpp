#include "source/docker/engine_address.h"

#include <algorithm>
#include <string_view>
#include <system_error>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/host_port.h"
#include "base/text.h"
#include "consul/endpoint.h"

namespace consul_sync::docker {
namespace {

using Scheme = http::Endpoint::Scheme;

Result<http::Endpoint> parse_engine_address(const std::string& address) {
  const auto refuse = [&](std::string_view reason) {
    const bool may_hold_password = address.find('@') != address.npos;
    return fail(
        Error::Kind::invalid,
        fmt::format("cannot use the container engine's address{}: {}; write unix:///path or tcp://HOST:PORT",
                    may_hold_password ? "" : " " + in_quotes(address), reason));
  };
  if (address.starts_with("ssh://")) return refuse("ssh is not supported");
  const bool is_socket = address.starts_with("unix://");
  if (!is_socket && !environment_variable("DOCKER_TLS_VERIFY").empty())
    return refuse("DOCKER_TLS_VERIFY is set, and TLS to the engine is not supported");

  constexpr std::string_view tcp = "tcp://";
  const auto rest = address.starts_with(tcp) ? address.substr(tcp.size()) : address;
  auto endpoint = consul::parse_endpoint(rest, false);
  if (!endpoint || endpoint->scheme == Scheme::https)
    return refuse("it is not a socket or a plain TCP address");
  constexpr int default_port = 2375;
  if (const auto parts = parse_host_port(rest); !is_socket && parts && !parts->port)
    endpoint->port = default_port;
  return endpoint;
}

}  // namespace

Result<EngineAddress> EngineAddress::choose(const std::optional<std::string>& given,
                                            const std::vector<std::filesystem::path>& other_sockets) {
  EngineAddress chosen;
  if (const auto address = given.value_or(environment_variable("DOCKER_HOST")); !address.empty()) {
    return parse_engine_address(address).map([&](const http::Endpoint& endpoint) {
      chosen.candidates_ = {endpoint};
      return chosen;
    });
  }
  auto sockets = other_sockets;
  sockets.emplace_back("/var/run/docker.sock");
  if (const std::filesystem::path own = environment_variable("XDG_RUNTIME_DIR"); !own.empty())
    sockets.insert(sockets.end(), {own / "docker.sock", own / "podman/podman.sock"});
  sockets.emplace_back("/run/podman/podman.sock");
  for (const auto& path : sockets)
    chosen.candidates_.push_back({.scheme = Scheme::unix_socket, .host = path});
  return chosen;
}

const http::Endpoint& EngineAddress::find() const {
  const auto found = std::ranges::find_if(candidates_, [](const http::Endpoint& candidate) {
    std::error_code ignored;
    return std::filesystem::is_socket(candidate.host, ignored);
  });
  return found != candidates_.end() ? *found : candidates_.front();
}

}  // namespace consul_sync::docker
