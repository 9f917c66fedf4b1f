#include "probe/probe_scheduler.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/duration.h"

namespace consul_sync::probing {
namespace {

using namespace std::chrono_literals;

// One call starts only this many probes, so that declarations and results can be handled in between.
constexpr int max_starts_per_call = 8;
constexpr Duration wait_for_capacity = 50ms;
constexpr Duration while_suspended = 1s;
// A probe that is first looked at this long after its deadline shows that the process was paused.
constexpr Duration sign_of_a_pause = 2s;

// For a check, these two use the same defaults as the agent.
Duration interval_of(const ProbeJob& job) {
  return job.role_of ? job.check.interval : std::max<Duration>(job.check.interval, 1s);
}

Duration timeout_of(const Check& check) {
  if (check.timeout > Duration::zero()) return check.timeout;
  return std::holds_alternative<LocalScriptProbe>(check.probe) ? 30s : 10s;
}

auto identity_of(const ProbeJob& job) { return std::tuple{job.check.id, job.role_of, job.check.name}; }

}  // namespace

Deliver deliver_to(Registrar& registrar) {
  return [&registrar](const WorkloadId& workload, const ProbeJob& job, ProbeResult result) {
    // These calls fail only for what is not declared, and that is not scheduled.
    std::ignore = job.role_of ? registrar.update_role(workload, job.role_of->str(), job.check.name,
                                                      result.health == Health::passing, result.output)
                              : registrar.update_ttl(workload, job.check.id.str(), result.health,
                                                     std::move(result.output));
  };
}

void ProbeScheduler::set(const WorkloadId& workload, std::vector<ProbeJob> jobs,
                         const Environment& environment) {
  const auto entry = workloads_.try_emplace(workload).first;
  auto& numbers = entry->second.numbers;
  const bool has_same_environment = std::exchange(entry->second.environment, environment) == environment;
  std::map<decltype(identity_of({})), JobNumber> before;
  for (const auto number : std::exchange(numbers, {}))
    before.emplace(identity_of(jobs_.at(number).job), number);

  for (auto& job : jobs) {
    const auto same = before.find(identity_of(job));
    if (same != before.end() && jobs_.at(same->second).job == job && has_same_environment) {
      numbers.push_back(before.extract(same).mapped());
    } else if (auto* prober = prober_for(job.check)) {
      numbers.push_back(++last_number_);
      jobs_.emplace(last_number_, Scheduled{entry, std::move(job), prober});
      waiting_.put(last_number_, TimePoint{});
    }
  }
  for (const auto& [identity, number] : before) {
    running_.erase(number);
    waiting_.erase(number);
    jobs_.erase(number);
  }
  if (numbers.empty()) workloads_.erase(entry);
}

void ProbeScheduler::start_over(const WorkloadId& workload, const std::vector<ProbeJob>& jobs) {
  const auto entry = workloads_.find(workload);
  if (entry == workloads_.end()) return;
  for (const auto number : entry->second.numbers) {
    auto& scheduled = jobs_.at(number);
    if (std::ranges::find(jobs, scheduled.job) == jobs.end()) continue;
    scheduled.reported.reset();
    scheduled.successes_in_a_row = scheduled.failures_in_a_row = 0;
    running_.erase(number);
    waiting_.put(number, TimePoint{});
  }
}

Wakeup ProbeScheduler::wakeup() const {
  Wakeup any{.deadline = waiting_.next()};
  for (const auto& prober : probers_) any.add(prober->wakeup());
  for (const auto& [number, running] : running_) {
    any.add(running.probe->wakeup());
    any.deadline = std::min(any.deadline, running.deadline);
  }
  return any;
}

void ProbeScheduler::advance(TimePoint now) {
  for (const auto& prober : probers_) prober->advance();
  for (auto at = running_.begin(); at != running_.end();)
    at = collect_result(at->first, at->second, now) ? running_.erase(at) : std::next(at);
  for (int starts = 0; starts < max_starts_per_call; ++starts) {
    if (const auto due = waiting_.take(now)) start(due->key, now);
  }
}

Prober* ProbeScheduler::prober_for(const Check& check) const {
  const auto found =
      std::ranges::find_if(probers_, [&](const auto& prober) { return prober->handles(check); });
  return found == probers_.end() ? nullptr : found->get();
}

// If many new checks started at once, they would swamp DNS and their servers, and do so again at every
// interval. So they start in small groups. A role or a script never waits, because a lease or a TTL is
// running out.
Duration ProbeScheduler::wait_before_first_probe(const ProbeJob& job, TimePoint now) {
  constexpr Duration between_groups = 100ms;
  constexpr int group_size = 32;
  if (job.role_of || std::holds_alternative<LocalScriptProbe>(job.check.probe)) return {};
  const auto turn = std::max(next_first_probe_, now);
  next_first_probe_ = turn + between_groups / group_size;
  return (turn - now) / between_groups * between_groups % interval_of(job);
}

void ProbeScheduler::start(JobNumber number, TimePoint now) {
  auto& scheduled = jobs_.at(number);
  if (is_suspended_ && is_suspended_(scheduled.job)) return waiting_.put(number, now + while_suspended);
  if (std::exchange(scheduled.is_new, false)) {
    if (const auto wait = wait_before_first_probe(scheduled.job, now); wait > Duration::zero())
      return waiting_.put(number, now + wait);
  }
  auto job = scheduled.job;
  job.check.timeout = timeout_of(job.check);
  const auto next_start = after(now, interval_of(scheduled.job));
  if (auto started = scheduled.prober->start(job, scheduled.workload->second.environment)) {
    running_.emplace(number, Running{std::move(*started), after(now, job.check.timeout), next_start});
  } else if (started.error().kind == Error::Kind::throttled) {
    waiting_.put(number, now + wait_for_capacity);
  } else {
    waiting_.put(number, next_start);
    report(scheduled, {Health::critical, started.error().message});
  }
}

bool ProbeScheduler::collect_result(JobNumber number, Running& running, TimePoint now) {
  // After a pause, a result may be out of date, and a timeout may be our own fault. So the probe is repeated.
  if (now >= after(running.deadline, sign_of_a_pause)) {
    waiting_.put(number, now);
    return true;
  }
  auto result = running.probe->poll();
  if (!result && now < running.deadline) return false;
  auto& scheduled = jobs_.at(number);
  if (!result) result = {Health::critical, running.probe->describe_timeout(timeout_of(scheduled.job.check))};
  waiting_.put(number, running.next_start);
  report(scheduled, std::move(*result));
  return true;
}

void ProbeScheduler::report(Scheduled& scheduled, ProbeResult result) {
  const auto& check = scheduled.job.check;
  if (scheduled.job.role_of) return deliver_(scheduled.workload->first, scheduled.job, std::move(result));

  // Consul applies no thresholds to a status that it is given, so they are applied here. As on an agent, the
  // first result counts at once.
  const bool failed = result.health == Health::critical;
  const int successes = scheduled.successes_in_a_row = failed ? 0 : scheduled.successes_in_a_row + 1;
  const int failures = scheduled.failures_in_a_row = failed ? scheduled.failures_in_a_row + 1 : 0;
  auto& reported = scheduled.reported;
  if (!reported ||
      (failed ? failures >= check.failures_before_critical : successes >= check.success_before_passing)) {
    reported = result.health;
  } else if (check.failures_before_warning > 0 && failures >= check.failures_before_warning) {
    reported = std::max(*reported, Health::warning);
  }
  deliver_(scheduled.workload->first, scheduled.job, {*reported, std::move(result.output)});
}

}  // namespace consul_sync::probing
