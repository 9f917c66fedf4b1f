#include "probe/probe_scheduler.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <tuple>

#include "base/duration.h"
#include "model/registration.h"

namespace consul_sync::probing {
namespace {

// The agent uses the same values for the scripts that it runs.
constexpr Duration default_timeout = std::chrono::seconds{30};
constexpr Duration shortest_interval = std::chrono::seconds{1};

// One call starts only this many probes, so that the main loop can handle signals and edits in between.
constexpr std::size_t max_starts_per_call = 8;

Duration timeout_of(const Check& check) {
  return check.timeout > Duration::zero() ? check.timeout : default_timeout;
}

}  // namespace

Result<std::vector<Check>> ProbeScheduler::checks_to_run(const Workload& workload, const Owner& owner) const {
  std::vector<Check> checks;
  const auto collect = [&](const Service& service) {
    for (const auto* part : with_sidecar(service)) {
      std::ranges::copy_if(part->checks, std::back_inserter(checks),
                           [&](const Check& check) { return prober_for(check) != nullptr; });
    }
  };
  // Resolving the IDs is slow, so it is skipped for a workload with nothing to run.
  if (!probers_.empty()) std::ranges::for_each(workload.services, collect);
  if (checks.empty()) return checks;

  const auto registrations = resolve(workload, owner);
  if (!registrations) return fail(registrations.error());
  checks.clear();
  std::ranges::for_each(*registrations, collect, &Registration::service);
  return checks;
}

void ProbeScheduler::set(const WorkloadId& workload, std::vector<Check> checks,
                         const Environment& environment) {
  auto& current = checks_[workload];
  std::list<ScheduledCheck> wanted;
  for (auto& check : checks) {
    const auto same = std::ranges::find(current, check, &ScheduledCheck::check);
    if (same != current.end() && same->environment == environment) {
      wanted.splice(wanted.end(), current, same);
    } else {
      wanted.push_back({workload, std::move(check), environment});
    }
  }
  current.swap(wanted);
  if (current.empty()) remove(workload);
}

Wakeup ProbeScheduler::wakeup() const {
  Wakeup any;
  for (const auto& [workload, checks] : checks_) {
    for (const auto& scheduled : checks) {
      if (scheduled.running) any.add(scheduled.running->wakeup());
      any.deadline = std::min(any.deadline, scheduled.running ? scheduled.deadline : scheduled.next_start);
    }
  }
  return any;
}

void ProbeScheduler::advance(std::span<const ProcessChange> reaped, TimePoint now) {
  std::vector<ScheduledCheck*> due;
  for (auto& [workload, checks] : checks_) {
    for (auto& scheduled : checks) {
      if (scheduled.running) collect_result(scheduled, reaped, now);
      if (!scheduled.running && scheduled.next_start <= now) due.push_back(&scheduled);
    }
  }
  std::ranges::sort(due, {}, &ScheduledCheck::next_start);
  due.resize(std::min(due.size(), max_starts_per_call));
  for (auto* scheduled : due) start(*scheduled, now);
}

Prober* ProbeScheduler::prober_for(const Check& check) const {
  const auto found =
      std::ranges::find_if(probers_, [&](const auto& prober) { return prober->handles(check); });
  return found == probers_.end() ? nullptr : found->get();
}

void ProbeScheduler::start(ScheduledCheck& scheduled, TimePoint now) {
  const auto& check = scheduled.check;
  scheduled.next_start = after(now, std::max(check.interval, shortest_interval));
  scheduled.deadline = after(now, timeout_of(check));
  if (auto started = prober_for(check)->start(check, scheduled.environment)) {
    scheduled.running = std::move(*started);
  } else {
    report(scheduled, {Health::critical, started.error().message});
  }
}

void ProbeScheduler::collect_result(ScheduledCheck& scheduled, std::span<const ProcessChange> reaped,
                                    TimePoint now) {
  auto result = scheduled.running->poll(reaped);
  if (!result && now >= scheduled.deadline)
    result = ProbeResult{Health::critical, scheduled.running->describe_timeout(timeout_of(scheduled.check))};
  if (!result) return;
  scheduled.running.reset();
  report(scheduled, std::move(*result));
}

// The agent does not apply a check's thresholds to a TTL check, so they are applied here.
void ProbeScheduler::report(ScheduledCheck& scheduled, ProbeResult result) {
  const auto& check = scheduled.check;
  const bool failed = result.health == Health::critical;
  const int successes = scheduled.successes_in_a_row = failed ? 0 : scheduled.successes_in_a_row + 1;
  const int failures = scheduled.failures_in_a_row = failed ? scheduled.failures_in_a_row + 1 : 0;
  auto& reported = scheduled.reported;
  if (failed ? failures >= check.failures_before_critical : successes >= check.success_before_passing) {
    reported = result.health;
  } else if (check.failures_before_warning > 0 && failures >= check.failures_before_warning) {
    reported = std::max(reported.value_or(Health::critical), Health::warning);
  }
  // The call fails only for a check that is not declared, and such a check is not scheduled.
  if (reported) {
    std::ignore =
        registrar_.update_ttl(scheduled.workload, check.id.str(), *reported, std::move(result.output));
  }
}

}  // namespace consul_sync::probing
