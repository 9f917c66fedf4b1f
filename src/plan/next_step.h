#pragma once

#include <variant>
#include <vector>

#include "plan/action.h"
#include "plan/context.h"
#include "plan/held_roles.h"

namespace consul_sync {

/// What a process knows about one service ID from its own past. A command that runs once knows nothing.
struct ServiceHistory {
  /// Forces a write even if nothing differs.
  bool force{};
  /// Whether the present declaration has reached the agent before.
  bool was_written{};
  RegisteredWith registered_with{};
  /// The name and token with which the ID was last declared, if it no longer is.
  const Service* last_declared{};
  RoleVerdicts roles{};
  /// Whether the service has stopped, as opposed to having been dropped from its declaration.
  bool has_stopped{};
  /// Whether its task has been started again since the last write.
  bool has_restarted{};
  /// Since the last write, only what its HTTP checks send has changed, as when a secret is rotated.
  bool only_requests_changed{};
  bool was_removed{};  ///< We have removed it, with a token that may have been deleted since.
  /// Another process may have replaced the checks since the last list, and our digest would then hide that.
  bool has_rival{};
};

/// The agent already has what is wanted under this ID.
struct Nothing {};

/// A removal that must wait, because the service still carries the traffic for one that replaces it.
struct AwaitSuccessor {
  Action removal;
  ServiceId successor;
};

using Step = std::variant<Nothing, Action, AwaitSuccessor>;

/// Decides what one service ID needs next. `plan`, `apply`, `purge` and the engine all decide through this
/// function. It is pure: it has no I/O, no clock and no state.
Step next_step(const ServiceId& id, const PlanContext& context, const ServiceHistory& history = {});

/// Returns the declared services that replace a registered one, which nothing declares any more.
std::vector<const Service*> successors_of(const Service& leaving, const PlanContext& context);

/// Returns one of those that is not registered yet, or null.
const Service* unregistered_successor_of(const Service& leaving, const PlanContext& context);

/// Returns our registered services that nothing declares, in order of ID.
std::vector<ServiceId> find_leftovers(const PlanContext& context);

/// Whether the service is critical and waits for Consul to reap it, since the agent cannot deregister its ID.
bool is_being_evicted(const ServiceId& id, const Observed& observed);

/// Returns the declared services that the removal of this ID may have damaged. Each needs a forced write.
std::vector<ServiceId> affected_by_removal(const ServiceId& removed, const PlanContext& context);

/// Explains why a removal waits.
Error explain(const AwaitSuccessor& wait);

}  // namespace consul_sync
