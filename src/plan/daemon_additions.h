#pragma once

#include <span>
#include <vector>

#include "model/registration.h"
#include "plan/observed.h"
#include "plan/ownership.h"

namespace consul_sync {

/// A running daemon adds a lease to its services, and may run their scripts itself. A command that runs once
/// must not take that for a difference, or undo it. This function finds the desired services that such a
/// daemon holds, and resolves them again from their workloads as that daemon would. It returns their IDs.
///
/// A daemon counts as running while the lease passes, or while no script check's TTL has expired.
std::vector<ServiceId> keep_daemon_additions(Desired& desired, std::span<const Workload> workloads,
                                             const Observed& observed, const Ownership& ownership);

}  // namespace consul_sync
