#pragma once

#include <set>
#include <string>

#include "consul_sync/registrar.h"
#include "engine/restart_watch.h"
#include "engine/role_tracker.h"
#include "engine/service_record.h"
#include "plan/action.h"
#include "target/traits.h"

// The wording of the engine's events. `subject` is the service that an event is about.

namespace consul_sync::events {

Event about(const Registration& subject, Event::Kind kind, std::string message);
Event failure(const Registration& subject, Event::Kind kind, const Error& error, int repeats);

/// `record` is as it was before the write.
Event written(const Registration& subject, const ServiceRecord& record, const Action& action,
              const Traits& target);
/// A write seemed to fail, and a list then showed that it had worked.
Event found_as_declared(const Registration& subject, const Traits& target);
Event removed(const Registration& subject, const Action& removal, Outcome outcome);
Event drained(const WorkloadId& workload);
Event not_restored(const Service& undeclared, std::size_t others);
Event maintenance_changed(const Registration& subject, const MaintenanceChange& change);
Event health_changed(const Registration& subject, const CheckState& check);
Event role_changed(const Registration& subject, const RoleTracker::Change& change);
Event lease_withheld(const Registration& subject, const std::string& reason);
Event leases_withheld(const std::string& reason);
/// `gap` is the time between two renewals.
Event lease_renewed_late(Duration lease, Duration gap, int repeats);
Event restart_requested(const Registration& subject, const RestartWatch::Restart& restart);

/// `output` is empty unless it is this process that fails the check.
Event check_disputed(const Registration& subject, const DisputedCheck& dispute, const std::string& output);
Event inputs_differ(const std::set<ServiceId>& services);
Error held_back(const Registration& subject);

/// Explains why our work on this service keeps being undone.
Error flapping(const Registration& subject, const ServiceRecord& record, const Owner& owner,
               const Traits& target);

}  // namespace consul_sync::events
