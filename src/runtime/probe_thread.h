#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "probe/probe_scheduler.h"
#include "runtime/engine_threads.h"

namespace consul_sync {

/// Runs the probes of the services that an engine holds, and gives the results to that engine. The
/// thread starts with the first probe. Any thread may call it.
class ProbeThread {
 public:
  /// `post_event` reports what keeps probes from running. Without `runs_scripts`, only network probes are
  /// run.
  ProbeThread(EngineThreads& engine, std::function<void(Event)> post_event, bool runs_scripts)
      : engine_(engine), post_event_(std::move(post_event)), runs_scripts_(runs_scripts) {}

  // These two are the engine's calls, followed by the change of the probes.
  Result<> set(Workload workload, Environment script_environment);
  Result<> restarted(const WorkloadId& workload, const std::string& task);

  /// Calls `change`, which changes the workload in the engine, and then changes the workload's probes. No
  /// result of an old probe arrives in between.
  void redeclare(const WorkloadId& workload, const std::function<void()>& change);

  /// Gives the engine a result that the caller has for a role, and stops probing that role.
  Result<> update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                       bool succeeded, const std::string& output);

  /// Ends the thread for good.
  void stop();

 private:
  /// What the caller has said about a workload's probes.
  struct FromCaller {
    Environment script_environment;
    std::set<std::pair<std::string, std::string>> reported_roles;  ///< Each has its service and its name.
  };

  struct Running {
    explicit Running(probing::ProbeScheduler given) : scheduler(std::move(given)) {}
    probing::ProbeScheduler scheduler;
    Notifier changed;
    std::jthread thread;
  };

  [[nodiscard]] std::vector<probing::ProbeJob> own_jobs_of(const Registration& declared) const;
  [[nodiscard]] std::vector<probing::ProbeJob> own_jobs_of(const WorkloadId& workload) const;
  [[nodiscard]] std::optional<probing::ProbeJob> find_job(const probing::JobKey& key) const;
  void replace_jobs(const WorkloadId& workload, const std::vector<probing::ProbeJob>& before);
  void start();
  void run(Running& running, const std::stop_token& stop);

  EngineThreads& engine_;
  std::function<void(Event)> post_event_;
  bool runs_scripts_;
  std::mutex mutex_;  // It is taken before the engine's lock.
  std::map<WorkloadId, FromCaller> from_caller_;
  std::unique_ptr<Running> running_;
  bool stopped_{};
};

}  // namespace consul_sync
