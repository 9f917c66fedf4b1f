#include "model/words.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/overloaded.h"

namespace consul_sync {
namespace {

// Each list is in the order of its enumeration.
constexpr auto words_for(Health /*tag*/) {
  return std::to_array<std::string_view>({"passing", "warning", "critical"});
}
constexpr auto words_for(ServiceKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"", "connect-proxy", "mesh-gateway", "terminating-gateway", "ingress-gateway", "api-gateway"});
}
constexpr auto words_for(MeshGatewayMode /*tag*/) {
  return std::to_array<std::string_view>({"", "none", "local", "remote"});
}
constexpr auto words_for(ProxyMode /*tag*/) {
  return std::to_array<std::string_view>({"", "direct", "transparent"});
}
constexpr auto words_for(Upstream::Type /*tag*/) {
  return std::to_array<std::string_view>({"service", "prepared_query"});
}

template <class Enum>
std::string_view word_of(Enum value) {
  return words_for(value).at(static_cast<std::size_t>(value));
}

}  // namespace

std::string_view to_word(Health health) { return word_of(health); }
std::string_view to_word(ServiceKind kind) { return word_of(kind); }
std::string_view to_word(MeshGatewayMode mode) { return word_of(mode); }
std::string_view to_word(ProxyMode mode) { return word_of(mode); }
std::string_view to_word(Upstream::Type type) { return word_of(type); }

template <class Enum>
std::optional<Enum> from_word(std::string_view word) {
  if (word.empty() && !std::is_same_v<Enum, Health>) return Enum{};
  const auto words = words_for(Enum{});
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) return {};
  return static_cast<Enum>(found - words.begin());
}

template std::optional<Health> from_word(std::string_view);
template std::optional<ServiceKind> from_word(std::string_view);
template std::optional<MeshGatewayMode> from_word(std::string_view);
template std::optional<ProxyMode> from_word(std::string_view);
template std::optional<Upstream::Type> from_word(std::string_view);

std::string_view type_of(const Probe& probe) {
  return std::visit(Overloaded{
                        [](const HttpProbe&) { return "http"; },
                        [](const TcpProbe&) { return "tcp"; },
                        [](const UdpProbe&) { return "udp"; },
                        [](const GrpcProbe&) { return "grpc"; },
                        [](const H2PingProbe&) { return "h2ping"; },
                        [](const TtlProbe&) { return "ttl"; },
                        [](const AgentScriptProbe& script) {
                          return script.docker_container_id.empty() ? "script" : "docker";
                        },
                        [](const LocalScriptProbe&) { return "ttl"; },
                        [](const AliasProbe&) { return "alias"; },
                        [](const OsServiceProbe&) { return "os_service"; },
                    },
                    probe);
}

}  // namespace consul_sync
