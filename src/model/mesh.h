#pragma once

#include <string_view>
#include <vector>

#include "consul_sync/workload.h"

// Facts about Consul's service mesh (proxies, gateways and sidecars) that several parts of the library need.

namespace consul_sync {

/// The one meta key starting with `consul-` that a user may set, and only on a mesh gateway.
inline constexpr std::string_view wan_federation_key = "consul-wan-federation";

constexpr bool is_gateway(ServiceKind kind) {
  return kind != ServiceKind::typical && kind != ServiceKind::connect_proxy;
}

/// Whether the upstream has a local port or socket. Those that Consul adds from central configuration to a
/// transparent proxy have neither.
inline bool has_local_bind(const Upstream& upstream) {
  return upstream.local_bind_port != 0 || !upstream.local_bind_socket_path.empty();
}

/// The checks that the agent gives a sidecar that declares none, with the IDs, names and types that it lists.
std::vector<Check> default_sidecar_checks(const ServiceId& parent);

}  // namespace consul_sync
