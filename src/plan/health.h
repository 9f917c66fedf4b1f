#pragma once

#include <string>
#include <vector>

#include "plan/action.h"
#include "plan/situation.h"

namespace consul_sync {

/// Sets the status that each check starts in, so that a write neither loses health nor invents it, and
/// carries maintenance mode over to a service that is repaired or renamed. Returns the checks to make anew.
std::vector<CheckReset> carry_health(Service& service, const Situation& situation);

/// The services that stand in for this one until it is registered: ours, no longer wanted, and with its name,
/// address and port. Their sidecars count too.
std::vector<ServiceId> replaced_by(const Service& wanted, const Situation& situation);

/// Maintenance mode as a check that travels with the registration, so that there is no moment without it.
/// The agent knows maintenance by this check's ID alone, and ends it as usual.
Check maintenance_check(const ServiceId& service, std::string reason);

}  // namespace consul_sync
