#pragma once

#include "consul_sync/agent.h"
#include "plan/action.h"

// The requests that put a service on an agent.

namespace consul_sync {

Result<> send_registration(Agent& agent, const Register& registration);

Result<> send_update(Agent& agent, const Update& update);

}  // namespace consul_sync
