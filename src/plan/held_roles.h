#pragma once

#include <map>
#include <string>

#include "plan/action.h"
#include "plan/context.h"

namespace consul_sync {

/// Whether each role is to be held, by name. A role that is missing stays as the agent has it.
using RoleVerdicts = std::map<std::string, bool>;

/// Returns the declared service with the roles that it is to hold. A role never outlives its prober, so a
/// service with no lease gets none, and a registered role is kept only while the lease passes.
Service with_held_roles(const Service& declared, const RoleVerdicts& verdicts, const PlanContext& context);

/// Takes the service's running checks out of a write that changes only its roles. The agent keeps them, and
/// would otherwise restart their timers, so that frequent changes could hide a missed heartbeat.
void leave_out_running_checks(Update& update, const PlanContext& context);

}  // namespace consul_sync
