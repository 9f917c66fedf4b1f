#pragma once

#include "consul_sync/agent.h"

// The agent's node, and its part of the catalog.

namespace consul_sync {

/// Returns `known` unless it is empty, and otherwise asks the agent. A listed check tells the node's name,
/// which saves that request and the `agent:read` permission that it needs.
Result<NodeName> node_name(Agent& agent, const NodeName& known);

/// If a catalog error may come from a missing ACL rule, adds that rule to its message.
Error explain_hidden(Error error, const NodeName& node);

/// Reads the node's part of the catalog. An error says which ACL rule would help.
Result<CatalogNode> read_catalog(Agent& agent, const NodeName& known);

}  // namespace consul_sync
