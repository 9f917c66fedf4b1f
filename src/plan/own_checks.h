#pragma once

#include <string>

#include "consul_sync/check.h"

// The checks that consul-sync adds to a registration for a purpose of its own. The lease is added by
// `resolve`.

namespace consul_sync {

/// Returns maintenance mode as a check, so that a service can be registered in maintenance from its first
/// moment. The agent recognises maintenance by this check's ID alone, and ends it as usual.
Check maintenance_check(const ServiceId& service, std::string reason);

/// Returns a critical check that takes a service out of healthy answers at once, and has Consul reap it.
Check eviction_check(const ServiceId& service);

/// Returns a check that keeps a service out of traffic until it is declared again or removed.
Check stop_check(const ServiceId& service);

/// Returns a check that keeps the status of one that moves to another service. Without it, the service that
/// gives the check up would look healthier until its own update or removal.
Check placeholder_check(const CheckState& moving);

}  // namespace consul_sync
