#pragma once

#include <string>

#include "consul_sync/registrar.h"
#include "engine/ledger.h"
#include "engine/restart_watch.h"
#include "plan/action.h"
#include "target/agent/execute.h"

// The wording of what the reconciler reports.

namespace consul_sync::events {

Event about(const Entry& entry, Event::Kind kind, std::string message, int repeats = 0);

Event written(const Entry& entry, const Action& action);
Event found_whole(const Entry& entry);
Event removed(const Entry& entry, const Service& registered, Outcome outcome);
Event maintenance_set(const Entry& entry, const MaintenanceWish& wish);
Event health_changed(const Entry& entry, const CheckState& check);
Event restart_requested(const Entry& entry, const RestartWatch::Verdict& verdict);

/// Why our work on this service does not last.
Error contested(const Entry& entry, const Owner& owner);

}  // namespace consul_sync::events
