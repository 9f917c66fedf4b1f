#pragma once

#include <functional>

#include "consul_sync/agent.h"
#include "plan/plan.h"
#include "target/agent/execute.h"

namespace consul_sync {

/// Called once for each action. An error's message names the service and says what to do.
using ActionReport = std::function<void(const Action& action, const Result<Outcome>& result)>;

/// Carries out a plan once. One service's failure stops no other; but once the agent itself stops answering,
/// the actions that are left fail without being tried. Returns whether all succeeded.
bool apply(Agent& agent, const Plan& plan, const NodeName& node, const ActionReport& report);

}  // namespace consul_sync
