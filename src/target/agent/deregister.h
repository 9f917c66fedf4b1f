#pragma once

#include "consul_sync/agent.h"
#include "plan/action.h"

// The requests that take a service off an agent, and out of the catalog.

namespace consul_sync {

Result<Outcome> send_removal(Agent& agent, const Remove& removal);

Result<Outcome> send_eviction(Agent& agent, const Evict& eviction);

Result<> send_stop(Agent& agent, const Stop& stop);

}  // namespace consul_sync
