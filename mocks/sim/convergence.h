#pragma once

#include <string>
#include <vector>

#include "consul_sync/registrar.h"
#include "sim/invariant_checker.h"

namespace consul_sync::mocks {

/// What a process or a command has claimed to achieve.
struct Claim {
  const Declarations& declarations;
  const InvariantChecker& checker;
  /// A running process's report. A command has none, and is judged only if it says that it has succeeded.
  const std::vector<ServiceStatus>* statuses{};
  Duration lease{};
  /// Nothing is expected of the services with this name.
  std::string exempt_name{};
};

/// Throws `Violation` unless the agent and the catalog hold exactly what is declared. A service may be
/// missing only because someone else holds one of its IDs, and then the process must report that.
void expect_converged(const Claim& claim, const Environment& environment);

/// Throws `Violation` if the catalog still has a service that the process removed from the agent.
void expect_removals_in_catalog(const InvariantChecker& checker, const Environment& environment,
                                const std::string& exempt_name = "");

/// Whether the catalog lacks this service, though the agent has it and the process could have put it back.
bool is_displaced_twin(const ServiceId& id, const InvariantChecker& checker, const Environment& environment);

/// Whether the service is in maintenance mode, and would get no traffic if the mode ended.
bool has_stopped_in_maintenance(const LocalState& local, const ServiceId& id);

/// Whether a process with an instance mark seems to keep the service alive. One without a mark leaves it
/// alone.
bool is_served_by_instance(const LocalState& local, const Service& held);

/// Whether the fields that a list shows are as declared, whichever of its roles the service holds.
bool matches(const Service& held, const ServiceSpec& spec);

}  // namespace consul_sync::mocks
