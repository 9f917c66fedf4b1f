#include "probe/probe_scheduler.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"

namespace consul_sync::probing {
namespace {

using namespace std::chrono_literals;

// One call starts only this many probes, so that declarations and results can be handled in between.
constexpr int max_starts_per_call = 32;
constexpr Duration wait_for_capacity = 50ms;
constexpr Duration while_suspended = 1s;
// A probe that is first looked at this long after its deadline shows that the process was paused.
constexpr Duration sign_of_a_pause = 2s;

// For a check, these two use the same defaults as the agent.
Duration interval_of(const ProbeJob& job) {
  return job.key.is_role ? job.check.interval : std::max<Duration>(job.check.interval, 1s);
}

Duration timeout_of(const Check& check) {
  if (check.timeout > Duration::zero()) return check.timeout;
  return std::holds_alternative<LocalScriptProbe>(check.probe) ? 30s : 10s;
}

}  // namespace

void ProbeScheduler::replace(const std::vector<ProbeJob>& before, const std::vector<ProbeJob>& after) {
  std::map<JobKey, const ProbeJob*> dropped;
  for (const auto& job : before) dropped.emplace(job.key, &job);
  for (const auto& job : after) {
    if (const auto same = dropped.extract(job.key); same && *same.mapped() != job) erase(job.key);
    const auto prober =
        std::ranges::find_if(probers_, [&](const auto& one) { return one->handles(job.check); });
    if (prober == probers_.end()) continue;
    const auto [scheduled, is_new] = jobs_.emplace(job.key, History{prober->get(), true});
    if (is_new) waiting_.put(&*scheduled, TimePoint{});
  }
  for (const auto& [key, job] : dropped) erase(key);
}

void ProbeScheduler::start_over(const JobKey& key) {
  const auto scheduled = jobs_.find(key);
  if (scheduled == jobs_.end()) return;
  scheduled->second = {scheduled->second.prober};
  running_.erase(&*scheduled);
  waiting_.put(&*scheduled, TimePoint{});
}

void ProbeScheduler::erase(const JobKey& key) {
  const auto scheduled = jobs_.find(key);
  if (scheduled == jobs_.end()) return;
  running_.erase(&*scheduled);
  waiting_.erase(&*scheduled);
  jobs_.erase(scheduled);
}

Wakeup ProbeScheduler::wakeup() const {
  Wakeup any{.deadline = waiting_.next()};
  for (const auto& prober : probers_) any.add(prober->wakeup());
  for (const auto& [scheduled, running] : running_) {
    any.add(running.probe->wakeup());
    any.deadline = std::min(any.deadline, running.deadline);
  }
  return any;
}

ProbeScheduler::Results ProbeScheduler::advance(TimePoint now) {
  for (const auto& prober : probers_) prober->advance();
  for (auto at = running_.begin(); at != running_.end();)
    at = collect_result(*at->first, at->second, now) ? running_.erase(at) : std::next(at);
  for (int starts = 0; starts < max_starts_per_call; ++starts) {
    if (const auto due = waiting_.take(now)) start(*due->key, due->due, now);
  }
  return std::exchange(results_, {});
}

// If many new checks started at once, they would swamp DNS and their servers, and do so again at every
// interval. So they start in small groups. A role or a script never waits, because a lease or a TTL is
// running out.
Duration ProbeScheduler::wait_before_first_probe(const ProbeJob& job, TimePoint now) {
  constexpr Duration between_groups = 250ms;
  constexpr int group_size = 80;
  if (job.key.is_role || std::holds_alternative<LocalScriptProbe>(job.check.probe)) return {};
  const auto turn = std::max(next_first_probe_, now);
  next_first_probe_ = turn + between_groups / group_size;
  return (turn - now) / between_groups * between_groups % interval_of(job);
}

void ProbeScheduler::start(Scheduled& scheduled, TimePoint due, TimePoint now) {
  auto& [key, history] = scheduled;
  auto job = find_job_(key);
  if (!job) return waiting_.put(&scheduled, now + while_suspended);
  if (std::exchange(history.is_new, false)) {
    if (const auto wait = wait_before_first_probe(*job, now); wait > Duration::zero())
      return waiting_.put(&scheduled, now + wait);
  }
  const auto timeout = job->check.timeout = timeout_of(job->check);
  // A slight delay is not carried over, so a group stays together. Its probes then share one wake-up.
  const auto interval = interval_of(*job);
  const auto next_start = after(now - due < interval / 10 ? due : now, interval);
  if (auto started = history.prober->start(*job)) {
    running_.emplace(&scheduled,
                     Running{std::move(*job), std::move(*started), after(now, timeout), next_start});
  } else if (started.error().kind == Error::Kind::throttled) {
    waiting_.put(&scheduled, now + wait_for_capacity);
  } else {
    waiting_.put(&scheduled, next_start);
    report(std::move(*job), history, {Health::critical, started.error().message});
  }
}

bool ProbeScheduler::collect_result(Scheduled& scheduled, Running& running, TimePoint now) {
  // After a pause, a result may be out of date, and a timeout may be our own fault. So the probe is repeated.
  if (now >= after(running.deadline, sign_of_a_pause)) {
    waiting_.put(&scheduled, now);
    return true;
  }
  auto result = running.probe->poll();
  if (!result && now < running.deadline) return false;
  if (!result) result = {Health::critical, running.probe->describe_timeout(running.job.check.timeout)};
  waiting_.put(&scheduled, running.next_start);
  report(std::move(running.job), scheduled.second, std::move(*result));
  return true;
}

// Consul applies no thresholds to a status that it is given, so they are applied here. As on an agent, the
// first result counts at once. A role has no thresholds, so each of its results counts.
void ProbeScheduler::report(ProbeJob job, History& history, ProbeResult result) {
  const auto& check = job.check;
  const bool failed = result.health == Health::critical;
  const int successes = history.successes_in_a_row = failed ? 0 : history.successes_in_a_row + 1;
  const int failures = history.failures_in_a_row = failed ? history.failures_in_a_row + 1 : 0;
  auto& reported = history.reported;
  if (!reported ||
      (failed ? failures >= check.failures_before_critical : successes >= check.success_before_passing)) {
    reported = result.health;
  } else if (check.failures_before_warning > 0 && failures >= check.failures_before_warning) {
    reported = std::max(*reported, Health::warning);
  }
  results_.emplace_back(std::move(job), ProbeResult{*reported, std::move(result.output)});
}

}  // namespace consul_sync::probing
