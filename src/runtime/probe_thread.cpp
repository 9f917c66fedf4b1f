#include "runtime/probe_thread.h"

#include <variant>
#include <vector>

#include "base/catching.h"
#include "base/quiet_thread.h"
#include "probe/network/network_prober.h"
#include "probe/script/script_prober.h"

namespace consul_sync {

Result<> ProbeThread::set(Workload workload, Environment script_environment) {
  const auto id = workload.id;
  Result<> accepted;
  redeclare(id, [&](Engine& engine) {
    accepted = engine.set(std::move(workload));
    if (accepted && runs_scripts_) script_environments_.insert_or_assign(id, std::move(script_environment));
  });
  return accepted;
}

Result<> ProbeThread::restarted(const WorkloadId& workload, const std::string& task) {
  const std::scoped_lock lock{mutex_};
  std::vector<probing::ProbeJob> jobs;
  auto known = engine_.change([&](Engine& engine) {
    for (const auto* service : engine.desired().services_of(workload, task))
      probing::add_jobs(*service, jobs);
    return engine.restarted(workload, task);
  });
  if (running_) {
    running_->scheduler.start_over(workload, jobs);
    running_->changed.notify();
  }
  return known;
}

void ProbeThread::redeclare(const WorkloadId& workload, const std::function<void(Engine&)>& change) {
  const std::scoped_lock lock{mutex_};
  engine_.change(change);
  update_jobs(workload);
}

Result<> ProbeThread::update_role(const WorkloadId& workload, const std::string& service,
                                  const std::string& role, bool succeeded, const std::string& output) {
  const std::scoped_lock lock{mutex_};
  auto taken = engine_.change(
      [&](Engine& engine) { return engine.update_role(workload, service, role, succeeded, output); });
  if (taken && left_to_caller_[workload].emplace(service, role).second) update_jobs(workload);
  return taken;
}

void ProbeThread::stop() {
  std::unique_lock lock{mutex_};
  stopped_ = true;
  const auto ending = std::move(running_);
  // The thread takes the lock.
  lock.unlock();
}

void ProbeThread::update_jobs(const WorkloadId& workload) {
  auto left = left_to_caller_.extract(workload);
  std::vector<probing::ProbeJob> jobs;
  engine_.read([&](const Engine& engine) {
    const auto& desired = engine.desired();
    const auto& ids = desired.ids_of(workload);
    for (const auto& id : ids) probing::add_jobs(desired.services().at(id).service, jobs);
    std::erase_if(jobs, [&](const probing::ProbeJob& job) {
      const auto is_left = [&](const std::string& service) {
        return left.mapped().contains({service, job.check.name});
      };
      return (!runs_scripts_ && std::holds_alternative<LocalScriptProbe>(job.check.probe)) ||
             (left && job.role_of &&
              (is_left(job.role_of->str()) || is_left(desired.services().at(*job.role_of).service.name)));
    });
    if (!ids.empty()) left_to_caller_.insert(std::move(left));
    if (ids.empty()) script_environments_.erase(workload);
  });

  if (!running_ && !stopped_ && !jobs.empty()) start();
  if (!running_) return;
  const auto environment = script_environments_.find(workload);
  running_->scheduler.set(workload, std::move(jobs),
                          environment != script_environments_.end() ? environment->second : Environment{});
  running_->changed.notify();
}

ProbeThread::Running::Running(probing::Probers probers)
    : scheduler(std::move(probers), [this](const WorkloadId& workload, const probing::ProbeJob& job,
                                           probing::ProbeResult result) {
        results.emplace_back(workload, job, std::move(result));
      }) {}

void ProbeThread::start() {
  const auto log = [this](LogLevel level, const std::string& message) {
    post_event_(
        {.kind = level == LogLevel::error ? Event::Kind::failed : Event::Kind::warning, .message = message});
  };
  const auto started = catching("starting to probe", [&] {
    probing::Probers probers;
    probers.push_back(std::make_unique<probing::ScriptProber>(log));
    probers.push_back(std::make_unique<probing::NetworkProber>(log));
    auto running = std::make_unique<Running>(std::move(probers));
    running->scheduler.suspend_if([this](const probing::ProbeJob& job) {
      return !engine_.read([&](const Engine& engine) { return engine.takes_results_for(job.check_of); });
    });
    running->thread = quiet_thread([this, &own = *running](const std::stop_token& stop) { run(own, stop); });
    running_ = std::move(running);
    return Result<>{};
  });
  if (!started) post_event_({.kind = Event::Kind::failed, .message = started.error().message});
}

void ProbeThread::run(Running& running, const std::stop_token& stop) {
  const std::stop_callback wake{stop, [&] { running.changed.notify(); }};
  for (running.changed.clear(); !stop.stop_requested(); running.changed.clear()) {
    std::unique_lock lock{mutex_};
    running.scheduler.advance(TimePoint::clock::now());
    if (!running.results.empty()) {
      engine_.change([&](Engine& engine) {
        for (auto& [workload, job, result] : std::exchange(running.results, {}))
          probing::deliver_to(engine)(workload, job, std::move(result));
      });
    }
    auto next = running.scheduler.wakeup();
    lock.unlock();
    next.descriptors.push_back(running.changed.descriptor());
    wait_for(next);
  }
}

}  // namespace consul_sync
