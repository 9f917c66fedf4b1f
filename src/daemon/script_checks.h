#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/registrar.h"
#include "daemon/script_run.h"

namespace consul_sync::daemon {

/// The checks that run a script here, with the IDs that they will have.
Result<std::vector<Check>> local_scripts(const Workload& workload, const Owner& owner);

/// Runs script checks and reports each result through its TTL check. It has no thread: the caller waits on
/// `descriptors` until `next_due`, and then calls `advance`.
class ScriptChecks {
 public:
  explicit ScriptChecks(Registrar& registrar) : registrar_(registrar) {}

  /// Replaces the workload's scripts. One that is unchanged keeps its schedule, and its run if it has one.
  void set(const WorkloadId& workload, std::vector<Check> checks, const Environment& environment);
  void remove(const WorkloadId& workload) { scripts_.erase(workload); }

  /// Reads output, reports on the runs that have ended or timed out, and starts those that are due.
  void advance(const std::vector<ProcessChange>& changes, TimePoint now);

  [[nodiscard]] std::vector<int> descriptors() const;
  [[nodiscard]] TimePoint next_due() const;

 private:
  struct Script {
    WorkloadId workload;
    Check check;
    Environment environment;
    TimePoint next_start{};
    TimePoint deadline{};
    std::optional<ScriptRun> run{};
    std::optional<Health> reported{};
    int successes{};  ///< In a row.
    int failures{};
  };

  void start(Script& script, TimePoint now);
  void attend(Script& script, const std::vector<ProcessChange>& changes, TimePoint now);
  void conclude(Script& script, Health result, std::string output);

  Registrar& registrar_;
  std::map<WorkloadId, std::list<Script>> scripts_;
};

}  // namespace consul_sync::daemon
