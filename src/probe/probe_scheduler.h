#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/due_queue.h"
#include "consul_sync/registrar.h"
#include "probe/probe_job.h"
#include "probe/prober.h"

namespace consul_sync::probing {

/// Takes the result of a job's probe. For a check, its thresholds have been applied.
using Deliver = std::function<void(const WorkloadId& workload, const ProbeJob& job, ProbeResult result)>;

/// Gives each result to the registrar, which must outlive the function.
Deliver deliver_to(Registrar& registrar);

/// Runs the probes of checks and roles at their intervals, applies their timeouts, and delivers each result.
/// It has no thread: the caller waits for `wakeup`, and then calls `advance`.
class ProbeScheduler {
 public:
  ProbeScheduler(Probers probers, Deliver deliver)
      : probers_(std::move(probers)), deliver_(std::move(deliver)) {}

  /// From now on, a job is not probed while `is_suspended` holds for it.
  void suspend_if(std::function<bool(const ProbeJob&)> is_suspended) {
    is_suspended_ = std::move(is_suspended);
  }

  /// Replaces the workload's jobs, and leaves out those that no prober handles. A job that is unchanged keeps
  /// its schedule and its running probe.
  void set(const WorkloadId& workload, std::vector<ProbeJob> jobs, const Environment& environment);

  /// Probes these jobs of the workload at once, and forgets their earlier results and running probes.
  void start_over(const WorkloadId& workload, const std::vector<ProbeJob>& jobs);

  [[nodiscard]] Wakeup wakeup() const;

  /// Reports the probes that have ended or timed out, and starts those that are due.
  void advance(TimePoint now);

 private:
  using JobNumber = std::uint64_t;

  struct WorkloadJobs {
    Environment environment;
    std::vector<JobNumber> numbers;
  };
  using Workloads = std::map<WorkloadId, WorkloadJobs>;

  struct Scheduled {
    Workloads::const_iterator workload;
    ProbeJob job;
    Prober* prober{};
    bool is_new{true};
    std::optional<Health> reported{};
    int successes_in_a_row{};
    int failures_in_a_row{};
  };

  struct Running {
    std::unique_ptr<RunningProbe> probe;
    TimePoint deadline;
    TimePoint next_start;
  };

  [[nodiscard]] Prober* prober_for(const Check& check) const;
  Duration wait_before_first_probe(const ProbeJob& job, TimePoint now);
  void start(JobNumber number, TimePoint now);
  /// Returns whether the probe is over.
  bool collect_result(JobNumber number, Running& running, TimePoint now);
  void report(Scheduled& scheduled, ProbeResult result);

  Probers probers_;
  Deliver deliver_;
  std::function<bool(const ProbeJob&)> is_suspended_;
  std::map<JobNumber, Scheduled> jobs_;
  Workloads workloads_;
  // Each job is in one of these two.
  DueQueue<JobNumber> waiting_;
  std::map<JobNumber, Running> running_;
  JobNumber last_number_{};
  TimePoint next_first_probe_{};  // When the next new check has its turn.
};

}  // namespace consul_sync::probing
