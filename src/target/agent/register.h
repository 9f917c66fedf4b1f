#pragma once

#include "consul_sync/agent.h"
#include "plan/action.h"

// The requests that put a service on an agent.

namespace consul_sync {

Result<> send_registration(Agent& agent, const Register& registration);

/// `node` may be empty.
Result<> send_update(Agent& agent, const Update& update, const NodeName& node);

}  // namespace consul_sync
