#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "consul_sync/registrar.h"
#include "probe/prober.h"

namespace consul_sync::probing {

/// Runs checks at their intervals, applies their timeouts and thresholds, and reports each result through the
/// check's TTL. It has no thread: the caller waits for `wakeup`, and then calls `advance`.
class ProbeScheduler {
 public:
  ProbeScheduler(Probers probers, Registrar& registrar)
      : probers_(std::move(probers)), registrar_(registrar) {}

  /// Returns the workload's checks that one of the probers handles, with the IDs that they have in Consul.
  [[nodiscard]] Result<std::vector<Check>> checks_to_run(const Workload& workload, const Owner& owner) const;

  /// Replaces the workload's checks with these, from `checks_to_run`. A check that is unchanged keeps its
  /// schedule and its running probe.
  void set(const WorkloadId& workload, std::vector<Check> checks, const Environment& environment);
  void remove(const WorkloadId& workload) { checks_.erase(workload); }

  [[nodiscard]] Wakeup wakeup() const;
  /// Reports the probes that have ended or timed out, and starts those that are due.
  void advance(std::span<const ProcessChange> reaped, TimePoint now);

 private:
  struct ScheduledCheck {
    WorkloadId workload;
    Check check;
    Environment environment;
    TimePoint next_start{};
    TimePoint deadline{};
    std::unique_ptr<RunningProbe> running{};
    std::optional<Health> reported{};
    int successes_in_a_row{};
    int failures_in_a_row{};
  };

  [[nodiscard]] Prober* prober_for(const Check& check) const;
  void start(ScheduledCheck& scheduled, TimePoint now);
  void collect_result(ScheduledCheck& scheduled, std::span<const ProcessChange> reaped, TimePoint now);
  void report(ScheduledCheck& scheduled, ProbeResult result);

  Probers probers_;
  Registrar& registrar_;
  std::map<WorkloadId, std::list<ScheduledCheck>> checks_;
};

}  // namespace consul_sync::probing
