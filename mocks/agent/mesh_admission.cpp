#include "agent/mesh_admission.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "agent/first_of.h"
#include "base/text.h"

namespace consul_sync::mocks {
namespace {

// Each `fault_in_` function returns the reason to refuse, or null.

const char* fault_in_ports(const Service& service) {
  if (service.ports.empty()) return nullptr;
  std::set<std::string> names;
  for (const auto& port : service.ports) {
    const auto* fault =
        first_of({{port.name.find_first_not_of(' ') == std::string::npos, "a port has no name"},
                  {!names.insert(port.name).second, "a port's name is repeated"},
                  {port.port <= 0, "a port's number must be above zero"}});
    if (fault != nullptr) return fault;
  }
  return first_of({
      {service.port != 0, "Port and Ports cannot both be set"},
      {std::ranges::count(service.ports, true, &NamedPort::is_default) != 1, "one port must be the default"},
      {service.kind != ServiceKind::typical, "a proxy or gateway cannot have Ports"},
      {static_cast<bool>(service.sidecar), "named ports in the service mesh require Consul Enterprise"},
  });
}

const char* fault_in_upstreams(const std::vector<Upstream>& upstreams, bool is_current) {
  std::set<std::string> destinations;
  std::set<std::string> binds;
  for (const auto& to : upstreams) {
    const auto destination = fmt::format("{}/{}/{}/{}/{}/{}", static_cast<int>(to.destination_type),
                                         to.datacenter, to.destination_peer, to.destination_partition,
                                         to.destination_namespace, to.destination_name);
    const bool has_socket = !to.local_bind_socket_path.empty();
    const auto bind =
        has_socket ? to.local_bind_socket_path
                   : fmt::format("{}:{}", to.local_bind_address.empty() ? "127.0.0.1" : to.local_bind_address,
                                 to.local_bind_port);
    const auto* fault = first_of({
        {to.destination_name.empty(), "an upstream has no destination name"},
        {is_current && to.destination_name == "*", "an upstream's destination cannot be a wildcard"},
        {!to.destination_port.empty(), "an upstream's destination port requires Consul Enterprise"},
        {!to.destination_peer.empty() && !to.datacenter.empty(),
         "an upstream has both a peer and a datacenter"},
        {has_socket == (to.local_bind_port != 0), "an upstream needs either a local port or a local socket"},
        {!destinations.insert(destination).second, "two upstreams have the same destination"},
        {!binds.insert(bind).second, "two upstreams have the same local address"},
    });
    if (fault != nullptr) return fault;
  }
  return nullptr;
}

const char* fault_in_exposed_paths(const std::vector<ExposedPath>& exposed_paths, bool is_current) {
  std::set<std::string> paths;
  std::set<int> listeners;
  for (const auto& exposed : exposed_paths) {
    const auto protocol = lowercase(exposed.protocol);
    const auto* fault = first_of({
        {exposed.path.empty(), "expose.paths: a path is empty"},
        {!paths.insert(exposed.path).second && !is_current, "expose.paths: a path is repeated"},
        {exposed.listener_port < 1 || exposed.listener_port > 65535, "expose.paths: invalid listener port"},
        {!listeners.insert(exposed.listener_port).second, "expose.paths: a listener port is repeated"},
        {!protocol.empty() && protocol != "http" && protocol != "http2",
         "expose.paths: unsupported protocol"},
    });
    if (fault != nullptr) return fault;
  }
  return nullptr;
}

const char* fault_in_proxy(const Service& service, const Proxy& proxy, bool is_current) {
  const auto* fault = first_of({
      {proxy.destination_service_name.empty(),
       "Proxy.DestinationServiceName must be non-empty for Connect proxy services"},
      {is_current && proxy.destination_service_name == "*", "a proxy's destination cannot be a wildcard"},
      {service.port == 0 && service.socket_path.empty(), "Port must be set for a Connect proxy"},
      {service.connect_native, "A Proxy cannot also be Connect Native, only typical services"},
  });
  if (fault == nullptr) fault = fault_in_upstreams(proxy.upstreams, is_current);
  return fault != nullptr ? fault : fault_in_exposed_paths(proxy.exposed_paths, is_current);
}

const char* fault_in_gateway(const Service& service, const Proxy& proxy) {
  const bool needs_port =
      service.kind == ServiceKind::mesh_gateway || service.kind == ServiceKind::terminating_gateway;
  return first_of({
      {needs_port && service.port == 0, "Port must be non-zero for this kind of gateway"},
      {static_cast<bool>(service.sidecar), "a gateway cannot have a sidecar"},
      {!proxy.destination_service_name.empty() || !proxy.destination_service_id.empty(),
       "a gateway cannot have a destination service"},
      {!proxy.local_service_address.empty() || proxy.local_service_port != 0 ||
           !proxy.local_service_socket_path.empty(),
       "a gateway cannot have a local service"},
      {!proxy.upstreams.empty(), "a gateway cannot have upstreams"},
  });
}

}  // namespace

bool is_proxy_or_gateway(ServiceKind kind, Profile profile) {
  if (profile == Profile::current) return kind != ServiceKind::typical;
  return kind == ServiceKind::connect_proxy || kind == ServiceKind::mesh_gateway;
}

Answer<> admit_to_mesh(const Service& service, Profile profile) {
  const bool is_current = profile == Profile::current;
  const auto* fault = fault_in_ports(service);
  if (fault == nullptr && is_proxy_or_gateway(service.kind, profile)) {
    const auto proxy = service.proxy ? *service.proxy : Proxy{};
    fault = service.kind == ServiceKind::connect_proxy ? fault_in_proxy(service, proxy, is_current)
                                                       : fault_in_gateway(service, proxy);
  }
  if (fault == nullptr && is_current && service.connect_native && service.port == 0 &&
      service.socket_path.empty()) {
    fault = "a Connect-native service needs a Port or a SocketPath";
  }
  if (fault != nullptr) return refuse(400, std::string{"Validation failed: "} + fault);
  return {};
}

bool has_envoy_escape_hatch(const Proxy& proxy) {
  static const RE2 key{R"re((?i)"envoy_\w+_json(_tpl)?"\s*:)re"};
  const auto holds_key = [](const OpaqueJson& config) { return RE2::PartialMatch(config.text, key); };
  return holds_key(proxy.config) || std::ranges::any_of(proxy.upstreams, holds_key, &Upstream::config);
}

}  // namespace consul_sync::mocks
