#include "daemon/script_checks.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "model/registration.h"

namespace consul_sync::daemon {
namespace {

// The agent's own defaults for a script.
constexpr Duration default_script_timeout = std::chrono::seconds{30};
constexpr std::size_t default_max_output = 4096;

// Signals and edits get their turn between these.
constexpr int max_starts_in_a_row = 8;

Duration timeout_of(const Check& check) {
  return check.timeout > Duration::zero() ? check.timeout : default_script_timeout;
}

bool is_local_script(const Check& check) { return std::holds_alternative<LocalScriptProbe>(check.probe); }

Health health_of(const ProcessChange& end) {
  if (end.shell_status() == 0) return Health::passing;
  return end.shell_status() == 1 ? Health::warning : Health::critical;
}

}  // namespace

Result<std::vector<Check>> local_scripts(const Workload& workload, const Owner& owner) {
  std::vector<Check> scripts;
  if (std::ranges::none_of(workload.services, has_local_script)) return scripts;
  const auto registrations = resolve(workload, owner);
  if (!registrations) return fail(registrations.error());
  for (const auto& registration : *registrations) {
    for (const auto* part : with_sidecar(registration.service))
      std::ranges::copy_if(part->checks, std::back_inserter(scripts), is_local_script);
  }
  return scripts;
}

void ScriptChecks::set(const WorkloadId& workload, std::vector<Check> checks,
                       const Environment& environment) {
  auto& before = scripts_[workload];
  std::list<Script> wanted;
  for (auto& check : checks) {
    const auto same = std::ranges::find(before, check, &Script::check);
    if (same != before.end() && same->environment == environment) {
      wanted.splice(wanted.end(), before, same);
    } else {
      wanted.push_back({workload, std::move(check), environment});
    }
  }
  before.swap(wanted);
  if (before.empty()) remove(workload);
}

void ScriptChecks::advance(const std::vector<ProcessChange>& changes, TimePoint now) {
  std::vector<Script*> due;
  for (auto& [workload, scripts] : scripts_) {
    for (auto& script : scripts) {
      if (script.run) attend(script, changes, now);
      if (!script.run && script.next_start <= now) due.push_back(&script);
    }
  }
  std::ranges::sort(due, {}, &Script::next_start);
  due.resize(std::min<std::size_t>(due.size(), max_starts_in_a_row));
  for (auto* script : due) start(*script, now);
}

std::vector<int> ScriptChecks::descriptors() const {
  std::vector<int> open;
  for (const auto& [workload, scripts] : scripts_) {
    for (const auto& script : scripts) {
      if (script.run) open.push_back(script.run->descriptor());
    }
  }
  return open;
}

TimePoint ScriptChecks::next_due() const {
  auto due = TimePoint::max();
  for (const auto& [workload, scripts] : scripts_) {
    for (const auto& script : scripts) due = std::min(due, script.run ? script.deadline : script.next_start);
  }
  return due;
}

void ScriptChecks::start(Script& script, TimePoint now) {
  const auto& check = script.check;
  script.next_start = after(now, std::max<Duration>(check.interval, std::chrono::seconds{1}));
  script.deadline = after(now, timeout_of(check));
  auto run = ScriptRun::start({std::get<LocalScriptProbe>(check.probe).args, script.environment},
                              check.output_max_size > 0 ? check.output_max_size : default_max_output);
  if (run) {
    script.run.emplace(std::move(*run));
  } else {
    conclude(script, Health::critical, run.error().message);
  }
}

void ScriptChecks::attend(Script& script, const std::vector<ProcessChange>& changes, TimePoint now) {
  script.run->read_output();
  const auto end = std::ranges::find_if(changes, [&](const ProcessChange& change) {
    return change.pid == script.run->pid() && change.kind != ProcessChange::Kind::stopped;
  });
  if (end != changes.end()) {
    const auto output = script.run->output();
    const bool needs_a_reason = output.empty() && end->shell_status() != 0;
    conclude(script, health_of(*end), needs_a_reason ? "the script " + describe_end(*end) : output);
  } else if (now >= script.deadline) {
    conclude(script, Health::critical,
             fmt::format("the script timed out after {}\n{}", format_duration(timeout_of(script.check)),
                         script.run->output()));
  }
}

// The agent applies a check's thresholds to the scripts that it runs, but not to a TTL check.
void ScriptChecks::conclude(Script& script, Health result, std::string output) {
  script.run.reset();
  const auto& check = script.check;
  const bool failed = result == Health::critical;
  script.successes = failed ? 0 : script.successes + 1;
  script.failures = failed ? script.failures + 1 : 0;
  if (failed ? script.failures >= check.failures_before_critical
             : script.successes >= check.success_before_passing) {
    script.reported = result;
  } else if (check.failures_before_warning > 0 && script.failures >= check.failures_before_warning) {
    script.reported = std::max(script.reported.value_or(Health::critical), Health::warning);
  }
  // This fails only for a check that is not declared, and a script goes with its check.
  if (script.reported)
    std::ignore = registrar_.update_ttl(script.workload, check.id.str(), *script.reported, std::move(output));
}

}  // namespace consul_sync::daemon
