#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/check_report.h"
#include "model/registration.h"
#include "source/source.h"

namespace consul_sync::source {

/// What the sources declare at one moment, for a command that does not keep running.
struct Snapshot {
  Desired desired;                  ///< From the units that were accepted.
  std::vector<Workload> workloads;  ///< The same before they were resolved, if they were asked for.
  std::vector<CheckReport> reports;
  std::vector<std::string> warnings;
  std::vector<Omission> omissions;              ///< Their messages are among the warnings too.
  std::map<std::string, std::string> failures;  ///< By the name of what failed.
  std::set<std::string> reserved_sources;
  bool any_loaded{};  ///< Whether at least one unit has loaded.
  bool may_prune{};   ///< Whether services that are not desired may be removed.
};

/// Polls each source once, under the rules of `SourceSet`. `owner` is read only after the sources have been
/// polled, so a source may set it from what it has loaded.
Snapshot take_snapshot(Sources sources, const Owner& owner, bool keep_workloads = false);

}  // namespace consul_sync::source
