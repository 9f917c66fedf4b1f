#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/due_queue.h"
#include "probe/prober.h"

namespace consul_sync::probing {

/// Runs the probes of checks and roles at their intervals, and applies their timeouts and thresholds. It has
/// no thread: the caller waits for `wakeup`, and then calls `advance`. To save memory it keeps only each
/// job's key, and asks for the job when a probe is due.
class ProbeScheduler {
 public:
  /// Returns nothing while the job is not to be probed.
  using FindJob = std::function<std::optional<ProbeJob>(const JobKey&)>;
  using Results = std::vector<std::pair<ProbeJob, ProbeResult>>;

  ProbeScheduler(Probers probers, FindJob find_job)
      : probers_(std::move(probers)), find_job_(std::move(find_job)) {}

  /// Replaces some jobs by others, and leaves out those that no prober handles. A job that is unchanged keeps
  /// its schedule and its running probe.
  void replace(const std::vector<ProbeJob>& before, const std::vector<ProbeJob>& after);

  /// Probes the job at once, and forgets its earlier results and its running probe.
  void start_over(const JobKey& key);

  [[nodiscard]] Wakeup wakeup() const;

  /// Returns the results of the probes that have ended or timed out, and starts those that are due.
  Results advance(TimePoint now);

 private:
  struct History {
    Prober* prober{};
    bool is_new{};
    std::optional<Health> reported{};
    int successes_in_a_row{};
    int failures_in_a_row{};
  };
  using Scheduled = std::pair<const JobKey, History>;

  struct Running {
    ProbeJob job;
    std::unique_ptr<RunningProbe> probe;
    TimePoint deadline;
    TimePoint next_start;
  };

  void erase(const JobKey& key);
  Duration wait_before_first_probe(const ProbeJob& job, TimePoint now);
  void start(Scheduled& scheduled, TimePoint due, TimePoint now);
  /// Returns whether the probe is over.
  bool collect_result(Scheduled& scheduled, Running& running, TimePoint now);
  void report(ProbeJob job, History& history, ProbeResult result);

  Probers probers_;
  FindJob find_job_;
  std::map<JobKey, History> jobs_;
  // Each job is in one of these two.
  DueQueue<Scheduled*> waiting_;
  std::map<Scheduled*, Running> running_;
  TimePoint next_first_probe_{};  // When the next new check has its turn.
  Results results_;
};

}  // namespace consul_sync::probing
