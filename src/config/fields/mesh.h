#pragma once

#include "config/fields/fields.h"
#include "consul_sync/proxy.h"

// The parts of a service mesh that jobs and definitions write alike.

namespace consul_sync::fields {

/// Of the `mesh_gateway` block in `parent`.
MeshGatewayMode read_mesh_gateway(const Fields& parent);

/// Of the `upstreams` blocks in `proxy`, each with its position.
std::vector<std::pair<Upstream, hcl::Range>> read_upstreams(const Fields& proxy);

/// Unset for an empty collection.
OpaqueJson to_opaque(const hcl::Value& collection);

}  // namespace consul_sync::fields
