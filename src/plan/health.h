#pragma once

#include <vector>

#include "plan/next_step.h"

namespace consul_sync {

/// Sets the status that each check starts in, so that a write neither loses health nor invents it. It also
/// carries maintenance mode over to a service that is repaired or gets a new ID. Returns the checks that must
/// be reset.
std::vector<CheckReset> carry_health(Service& service, const PlanContext& context,
                                     const ServiceHistory& history);

/// Returns the services that this one replaces, unless it is registered already. They are ours, are no longer
/// declared, and have its name, address and port.
std::vector<const Service*> predecessors_of(const Service& wanted, const PlanContext& context);

}  // namespace consul_sync
