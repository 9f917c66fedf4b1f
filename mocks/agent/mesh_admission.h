#pragma once

#include "agent/answer.h"
#include "consul_sync/mocks/fake_agent.h"

// The agent's rules for named ports, proxies, gateways and sidecars. Like those of admission.h, they share no
// code with the product's validation.

namespace consul_sync::mocks {

/// Whether the agent treats this kind as a proxy or gateway. Consul 1.7 stores any kind, but knows only two.
bool is_proxy_or_gateway(ServiceKind kind, Profile profile);

/// Refuses with 400 a service that breaks a rule. It does not look into the service's sidecar.
Answer<> admit_to_mesh(const Service& service, Profile profile);

/// Whether the proxy's configuration holds raw Envoy JSON, for which Consul 2.0 demands `mesh:write`.
bool has_envoy_escape_hatch(const Proxy& proxy);

}  // namespace consul_sync::mocks
