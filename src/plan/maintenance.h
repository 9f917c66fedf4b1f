#pragma once

#include <optional>

#include "plan/action.h"
#include "plan/context.h"

// The agent keeps a service's maintenance mode only for as long as it keeps the service. So a service in that
// mode is neither deregistered nor reaped when it stops, and it is still in the mode when it starts again.

namespace consul_sync {

/// Returns the check that holds the service's maintenance mode, or null if the service is not in that mode.
const CheckState* find_maintenance(const ServiceId& id, const Observed& observed);

/// Whether the service has stopped in maintenance mode, by a `Stop` or by the death of its process.
bool has_stopped_in_maintenance(const ServiceId& id, const Observed& observed);

/// Whether a service of ours that nothing declares stays registered, because it is in maintenance mode.
/// `has_stopped` says that the service has stopped, as opposed to having been dropped from its declaration.
bool stays_in_maintenance(const Service& registered, bool has_stopped, const PlanContext& context);

/// Returns what such a service still needs, if anything.
std::optional<Stop> stop_of(const Service& registered, const Observed& observed);

/// Returns the declared service with checks that do not have it reaped, if it is in maintenance mode and has
/// a lease. Its process may then be killed at any moment.
std::optional<Service> unreaped_in_maintenance(const Service& declared, const Observed& observed);

/// Whether the service's registered lease has it reaped while the wanted one does not, or the reverse.
bool reaping_differs(const Service& wanted, const Observed& observed);

}  // namespace consul_sync
