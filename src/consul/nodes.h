#pragma once

#include <string>
#include <vector>

#include "consul_sync/connect.h"

namespace consul_sync::consul {

/// Returns the nodes of the agent's datacenter that the token may read.
Result<std::vector<NodeName>> list_nodes(AgentConfig config);

/// Returns the address of the agent's node. The token needs `agent:read`.
Result<std::string> node_address(AgentConfig config);

/// Returns the addresses of the cluster's members on which the token has `node:read`.
Result<std::vector<std::string>> member_addresses(AgentConfig config);

}  // namespace consul_sync::consul
