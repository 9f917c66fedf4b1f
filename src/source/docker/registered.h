#pragma once

#include <string>
#include <vector>

#include "config/container/services.h"
#include "plan/observed.h"

// What an earlier process has registered for containers.

namespace consul_sync::docker {

/// Whether the agent has each service of the workload at its port, and would lose no check by it.
bool is_registered(const Workload& workload, const Owner& owner, const Observed& agent);

/// Returns the services that the agent has for a container, with no checks. Once a container has stopped, the
/// engine no longer tells its addresses and ports.
Workload registered_workload_of(const container::Container& container, const container::Settings& settings,
                                const Owner& owner, const Observed& agent);

/// Returns the default owners under which the agent has services of this engine. They differ from `owner` at
/// most in the host's name, and `owner` itself comes first. Hosts that were cloned from one image have the
/// same engine ID, so if `address` is not empty, another owner counts only if it has a service there.
std::vector<Owner> owners_of_engine(const Owner& owner, const std::string& address, const Observed& agent);

}  // namespace consul_sync::docker
