#pragma once

#include <span>

#include "consul_sync/agent.h"
#include "status/diagnose.h"

namespace consul_sync::status {

/// Reads these nodes from the catalog, and reports on their services. The findings are in order of name, node
/// and ID. The query must have no inputs, because those describe one node.
Result<Findings> diagnose_cluster(const Agent& agent, std::span<const NodeName> nodes, const Query& query);

}  // namespace consul_sync::status
