#include "agent/held_check.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/overloaded.h"
#include "model/body.h"
#include "model/words.h"

namespace consul_sync::mocks {

using namespace std::chrono_literals;

namespace {

Duration period_of(const Check& check) {
  return ttl_of(check).value_or(std::max<Duration>(check.interval, 1s));
}

}  // namespace

std::string target_of(const Probe& probe) {
  return std::visit(
      Overloaded{
          [](const HttpProbe& http) { return http.url; },
          [](const AgentScriptProbe& script) { return script.args.empty() ? "" : script.args.front(); },
          [](const AliasProbe& alias) { return alias.service.str(); },
          [](const OsServiceProbe& service) { return service.name; },
          [](const TtlProbe&) { return std::string{}; },
          [](const LocalScriptProbe&) { return std::string{}; },
          [](const auto& other) { return other.target; },
      },
      probe);
}

void HeldCheck::start(const Check& definition, TimePoint now, Duration first_probe_within) {
  const auto type = type_of(definition.probe);
  const auto period = period_of(definition);
  const auto head_start = type == "ttl" ? 0s : period - std::min(period, first_probe_within);
  std::erase_if(runners_, [&](const Runner& runner) { return runner.type == type; });
  runners_.push_back({.type = type,
                      .target = target_of(definition.probe),
                      .period = period,
                      .started = now - head_start,
                      .token = token,
                      .successes_needed = definition.success_before_passing,
                      .failures_needed = definition.failures_before_critical,
                      .output_limit = definition.output_max_size > 0 ? definition.output_max_size : 4096});
  const auto asked = definition.deregister_critical_after;
  reap_after_ = asked > 0s ? std::max<Duration>(asked, 1min) : 0s;
  // Time spent critical counts from a result, and not from the status that a check is registered with.
  critical_since_.reset();
}

void HeldCheck::update(Health health, std::string output, TimePoint now) {
  state.health = health;
  state.output = std::move(output);
  if (health != Health::critical) {
    critical_since_.reset();
  } else if (!critical_since_) {
    critical_since_ = now;
  }
}

bool HeldCheck::report(Health health, std::string output, TimePoint now) {
  const auto ttl = std::ranges::find(runners_, "ttl", &Runner::type);
  if (ttl == runners_.end()) return false;
  if (std::cmp_greater(output.size(), ttl->output_limit)) {
    output = fmt::format("{} ... (captured {} of {} bytes)", output.substr(0, ttl->output_limit),
                         ttl->output_limit, output.size());
  }
  ttl->started = now;
  ttl->has_run = false;
  last_report_ = {health, output, after(now, ttl->period)};
  update(health, std::move(output), now);
  return true;
}

TimePoint HeldCheck::next_run(const Runner& runner, TimePoint now, const ProbeResults& results) const {
  if (runner.type == "alias") return TimePoint::max();
  if (runner.type == "ttl") return runner.has_run ? TimePoint::max() : after(runner.started, runner.period);
  // A probe that would find nothing new is skipped, so that moving the clock by days costs nothing.
  if (runner.has_run && runner.streak == 0 && results.at(runner.target) == state.health)
    return TimePoint::max();
  return after(now, runner.period - (now - runner.started) % runner.period);
}

TimePoint HeldCheck::next_run(TimePoint now, const ProbeResults& results) const {
  auto next = TimePoint::max();
  for (const auto& runner : runners_) next = std::min(next, next_run(runner, now, results));
  return next;
}

void HeldCheck::run(TimePoint now, const ProbeResults& results) {
  for (auto& runner : runners_) {
    if (runner.started == now || next_run(runner, now - 1ns, results) > now) continue;
    runner.has_run = true;
    if (runner.type != "ttl") {
      probe(runner, results.at(runner.target), now);
    } else if (last_report_ && !last_report_->output.empty()) {
      update(Health::critical, "TTL expired (last output before timeout follows): " + last_report_->output,
             now);
    } else {
      update(Health::critical, "TTL expired", now);
    }
  }
}

void HeldCheck::probe(Runner& runner, Health found, TimePoint now) {
  const int needed = found == Health::critical ? runner.failures_needed : runner.successes_needed;
  if (found != state.health && ++runner.streak < needed) return;
  runner.streak = 0;
  update(found, runner.target + " is " + std::string{to_word(found)}, now);
}

std::optional<TimePoint> HeldCheck::reapable_after() const {
  if (!critical_since_ || reap_after_ == 0s || state.service.empty()) return {};
  return after(*critical_since_, reap_after_);
}

const std::string* HeldCheck::aliased_service() const {
  const auto alias = std::ranges::find(runners_, "alias", &Runner::type);
  return alias == runners_.end() ? nullptr : &alias->target;
}

bool HeldCheck::runs_only(const Check& definition) const {
  if (runners_.empty()) return false;
  const auto& latest = runners_.back();
  if (std::ranges::count(runners_, latest.token, &Runner::token) != 1) return false;
  return latest.type == type_of(definition.probe) && latest.target == target_of(definition.probe) &&
         latest.period == period_of(definition);
}

void HeldCheck::reload(TimePoint now) {
  if (runners_.size() > 1) runners_.erase(runners_.begin(), runners_.end() - 1);
  for (auto& runner : runners_) {
    runner.started = now;
    runner.has_run = false;
  }
  const bool report_is_valid = state.type == "ttl" && last_report_ && last_report_->expires > now;
  state.health = report_is_valid ? last_report_->health : Health::critical;
  state.output = report_is_valid ? last_report_->output : "";
  critical_since_.reset();
}

}  // namespace consul_sync::mocks
