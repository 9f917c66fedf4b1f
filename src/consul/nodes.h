#pragma once

#include <vector>

#include "consul_sync/connect.h"

namespace consul_sync::consul {

/// Returns the nodes of the agent's datacenter that the token may read.
Result<std::vector<NodeName>> list_nodes(AgentConfig config);

}  // namespace consul_sync::consul
