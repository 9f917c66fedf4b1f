#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

#include "model/check_report.h"
#include "plan/plan.h"
#include "runtime/early_list.h"
#include "target/target.h"

// The commands that list the target once, take each service's next step once, and end.

namespace consul_sync {

/// What a command wants the target to hold.
struct Goal {
  /// The workloads that `desired` was resolved from.
  std::span<const Workload> workloads;
  /// A service that a running daemon holds is replaced here by that daemon's form of it.
  Desired& desired;
  PassOptions options;
  std::span<const CheckReport> reports{};  ///< `apply_once` sends these after its writes.
  EarlyList* early_list{};                 ///< If this is set, it gives the first list.
};

struct Planned {
  Plan plan;
  /// These services keep the lease or the local scripts of a running daemon.
  std::vector<ServiceId> held_by_daemon;
  bool esm_is_alive{};
};

bool all_succeeded(const Outcomes& outcomes);

struct Applied : Planned {
  Outcomes outcomes;
  /// Fails if a report could not be sent, or if the target did not hold the result when it was read back.
  Result<> read_back;
};

/// Is called after each action.
using ActionReport = std::function<void(const Turn& turn, const Result<Outcome>& result)>;

/// Returns what `apply_once` would do, and writes nothing.
Result<Planned> plan_once(Target& target, const Goal& goal);

/// Makes the target equal to the goal, and then reads it back if anything was written. One service's failure
/// stops no other. Once the target itself is at fault, the remaining actions fail without being tried.
Result<Applied> apply_once(Target& target, const Goal& goal, const ActionReport& report);

/// Returns the actions that remove these listed services, whoever registered them.
Plan plan_purge(Observed observed, std::set<ServiceId> ids);

/// Removes these listed services, whoever registered them.
Applied purge(Target& target, Observed observed, std::set<ServiceId> ids, const ActionReport& report);

}  // namespace consul_sync
