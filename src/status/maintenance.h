#pragma once

#include <span>

#include "consul_sync/agent.h"

namespace consul_sync::status {

/// Waits until the catalog shows all these services of the agent's node in maintenance mode, or out of it.
Result<> wait_for_maintenance(Agent& agent, const NodeName& node, std::span<const Service> services,
                              bool enabled, Duration limit);

}  // namespace consul_sync::status
