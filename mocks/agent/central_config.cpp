#include "agent/central_config.h"

namespace consul_sync::mocks {

void CentralConfig::merge_into(Proxy& proxy) const {
  if (proxy.mesh_gateway == MeshGatewayMode::unset) proxy.mesh_gateway = default_mode_;
  proxy.envoy_extensions = {};
  // The defaults for all upstreams become one more upstream, which has no port and no socket.
  if (proxy.mode == ProxyMode::transparent && proxy.mesh_gateway != MeshGatewayMode::unset) {
    proxy.upstreams.push_back({.destination_name = "*", .mesh_gateway = proxy.mesh_gateway});
  }
}

}  // namespace consul_sync::mocks
