#pragma once

#include "config/fields/fields.h"
#include "consul_sync/proxy.h"

// The service mesh settings that jobs and definitions write in the same way.

namespace consul_sync::fields {

/// Reads the `mesh_gateway` block in `parent`.
MeshGatewayMode read_mesh_gateway(const Fields& parent);

/// Reads the `upstreams` blocks in `proxy`, and returns each with its position.
std::vector<std::pair<Upstream, hcl::Range>> read_upstreams(const Fields& proxy);

/// Converts a collection to JSON. An empty collection gives an unset value.
OpaqueJson to_opaque(const hcl::Value& collection);

}  // namespace consul_sync::fields
