#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/registration.h"
#include "plan/action.h"
#include "plan/observed.h"
#include "plan/ownership.h"

namespace consul_sync {

struct PassOptions {
  Ownership ownership;
  bool prune{true};  ///< Removes our services that are not desired.
  bool force{};      ///< Writes every desired service, even if nothing differs.
};

struct Plan {
  std::vector<Action> actions;  ///< Writes and conflicts come first and removals after, each in order of ID.
  std::size_t unchanged{};
};

/// One action of a pass, at the moment when it is due.
struct Turn {
  const Action& action;
  /// Set if the action must not be sent. It says why.
  std::optional<Error> obstacle;
  /// This is the pass's service number `position` of `total`, counted from 1.
  std::size_t position{};
  std::size_t total{};
};

/// Carries out a batch of actions, and returns for each its outcome, or nothing if it failed.
using CarryOut = std::function<std::vector<std::optional<Outcome>>(std::span<const Turn>)>;

/// Takes the next step of every service once, and returns the actions. `carry_out` gets up to `batch_size` of
/// them at a time. The later steps are decided as if the target now held the results.
Plan run_pass(const Desired& desired, Observed observed, const PassOptions& options,
              const CarryOut& carry_out, std::size_t batch_size = 1);

/// Returns the actions of a pass in which every request succeeds. It has no I/O and no clock.
Plan plan(const Desired& desired, Observed observed, const PassOptions& options, std::size_t batch_size = 1);

}  // namespace consul_sync
