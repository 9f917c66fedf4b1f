#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/registration.h"
#include "plan/action.h"
#include "plan/situation.h"

namespace consul_sync {

struct PlanOptions {
  Ownership ownership;
  bool prune{true};  ///< Remove our services that are not desired.
  bool force{};      ///< Write even what is already right.
};

struct Plan {
  std::vector<Action> actions;  ///< Writes and conflicts first and removals after, each in order of ID.
  std::size_t unchanged{};
};

/// What would make the agent equal to `desired`. Pure: no I/O and no clock.
Plan plan(const Desired& desired, const Observed& observed, const PlanOptions& options);

/// What one service needs, if anything: a `Register`, an `Update` or a `Conflict`.
std::optional<Action> plan_write(const Service& wanted, const Situation& situation, bool force);

/// The action that removes this service, whoever owns it: a `Remove` or an `Evict`.
Action plan_removal(const Service& registered, const Observed& observed);

}  // namespace consul_sync
