#pragma once

#include <vector>

#include "plan/action.h"
#include "plan/context.h"

namespace consul_sync {

/// Sets the status that each check starts in, so that a write neither loses health nor invents it. It also
/// carries maintenance mode over to a service that is repaired or gets a new ID.
/// `was_written` says that this declaration has been registered before. Returns the checks that must be
/// reset.
std::vector<CheckReset> carry_health(Service& service, const PlanContext& context, bool was_written);

/// Returns the services that this one replaces, unless it is registered already. They are ours, are no longer
/// declared, and have its name, address and port.
std::vector<const Service*> predecessors_of(const Service& wanted, const PlanContext& context);

}  // namespace consul_sync
