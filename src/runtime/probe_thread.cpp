#include "runtime/probe_thread.h"

#include <algorithm>
#include <iterator>
#include <tuple>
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
  redeclare(id, [&] {
    accepted = engine_.change()->set(std::move(workload));
    if (accepted && runs_scripts_) from_caller_[id].script_environment = std::move(script_environment);
  });
  return accepted;
}

Result<> ProbeThread::restarted(const WorkloadId& workload, const std::string& task) {
  const std::scoped_lock lock{mutex_};
  const auto engine = engine_.change();
  if (running_) {
    for (const auto* service : engine->desired().services_of(workload, task)) {
      for (const auto& job : probing::jobs_of({workload, *service})) running_->scheduler.start_over(job.key);
    }
    running_->changed.notify();
  }
  return engine->restarted(workload, task);
}

void ProbeThread::redeclare(const WorkloadId& workload, const std::function<void()>& change) {
  const std::scoped_lock lock{mutex_};
  const auto before = own_jobs_of(workload);
  change();
  if (engine_.read()->desired().ids_of(workload).empty()) from_caller_.erase(workload);
  replace_jobs(workload, before);
}

Result<> ProbeThread::update_role(const WorkloadId& workload, const std::string& service,
                                  const std::string& role, bool succeeded, const std::string& output) {
  const std::scoped_lock lock{mutex_};
  auto taken = engine_.change()->update_role(workload, service, role, succeeded, output);
  if (!taken || from_caller_[workload].reported_roles.contains({service, role})) return taken;
  const auto before = own_jobs_of(workload);
  from_caller_[workload].reported_roles.emplace(service, role);
  replace_jobs(workload, before);
  return taken;
}

void ProbeThread::stop() {
  std::unique_lock lock{mutex_};
  stopped_ = true;
  const auto ending = std::move(running_);
  // The thread takes the lock.
  lock.unlock();
}

/// Returns the service's jobs, without those that are the caller's to run.
std::vector<probing::ProbeJob> ProbeThread::own_jobs_of(const Registration& declared) const {
  static const FromCaller nothing;
  const auto found = from_caller_.find(declared.workload);
  const auto& given = found != from_caller_.end() ? found->second : nothing;
  std::vector<probing::ProbeJob> own;
  for (auto& job : probing::jobs_of(declared)) {
    const auto is_reported_for = [&](const std::string& service) {
      return job.key.is_role && given.reported_roles.contains({service, job.key.name});
    };
    if (is_reported_for(job.key.service.str()) || is_reported_for(declared.service.name)) continue;
    if (!std::holds_alternative<LocalScriptProbe>(job.check.probe)) {
      own.push_back(std::move(job));
    } else if (runs_scripts_) {
      own.emplace_back(std::move(job)).environment = given.script_environment;
    }
  }
  return own;
}

std::vector<probing::ProbeJob> ProbeThread::own_jobs_of(const WorkloadId& workload) const {
  const auto engine = engine_.read();
  std::vector<probing::ProbeJob> jobs;
  for (const auto& id : engine->desired().ids_of(workload))
    std::ranges::move(own_jobs_of(engine->desired().services().at(id)), std::back_inserter(jobs));
  return jobs;
}

std::optional<probing::ProbeJob> ProbeThread::find_job(const probing::JobKey& key) const {
  const auto engine = engine_.read();
  const auto* holder = find_holder(engine->desired().services(), key.service);
  if (holder == nullptr || (!key.is_role && !engine->takes_results_for(key.service))) return {};
  auto jobs = own_jobs_of(*holder);
  const auto found = std::ranges::find(jobs, key, &probing::ProbeJob::key);
  return found != jobs.end() ? std::optional{std::move(*found)} : std::nullopt;
}

void ProbeThread::replace_jobs(const WorkloadId& workload, const std::vector<probing::ProbeJob>& before) {
  const auto after = own_jobs_of(workload);
  if (!running_ && !stopped_ && !after.empty()) start();
  if (!running_) return;
  running_->scheduler.replace(before, after);
  running_->changed.notify();
}

void ProbeThread::start() {
  const auto log = [this](LogLevel level, const std::string& message) {
    post_event_(
        {.kind = level == LogLevel::error ? Event::Kind::failed : Event::Kind::warning, .message = message});
  };
  const auto started = catching("starting to probe", [&] {
    probing::Probers probers;
    probers.push_back(std::make_unique<probing::ScriptProber>(log));
    probers.push_back(std::make_unique<probing::NetworkProber>(log));
    auto running = std::make_unique<Running>(
        probing::ProbeScheduler{std::move(probers), std::bind_front(&ProbeThread::find_job, this)});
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
    // The engine gets a round's results together, so that its worker wakes only once.
    if (auto results = running.scheduler.advance(TimePoint::clock::now()); !results.empty()) {
      const auto engine = engine_.change();
      for (auto& [job, result] : results) {
        const auto& [service, name, is_role] = job.key;
        // These calls fail only for what is not declared, and that is not scheduled.
        std::ignore = is_role
                          ? engine->update_role(job.workload, service.str(), name,
                                                result.health == Health::passing, result.output)
                          : engine->update_ttl(job.workload, name, result.health, std::move(result.output));
      }
    }
    auto next = running.scheduler.wakeup();
    lock.unlock();
    next.descriptors.push_back(running.changed.descriptor());
    wait_for(next);
  }
}

}  // namespace consul_sync
