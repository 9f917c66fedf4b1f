#include "source/source_set.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "config/input/files.h"

namespace consul_sync::source {

SourceSet::SourceSet(Sources sources, Sink& sink, Log log, OnCause on_cause)
    : sink_(sink), log_(std::move(log)), on_cause_(std::move(on_cause)) {
  for (auto& source : sources) sources_.push_back({std::move(source)});
}

Wakeup SourceSet::wakeup() const {
  Wakeup any;
  for (const auto& state : sources_) any.add(state.source->wakeup());
  return any;
}

bool SourceSet::poll(TimePoint now) {
  bool updated = false;
  for (auto& state : sources_) {
    if (auto update = state.source->poll(now)) {
      record(state, std::move(*update));
      updated = true;
    }
  }
  if (!updated) return false;
  reserve_unloaded();
  for (const bool of_third_parties : {false, true}) accept_candidates(of_third_parties);
  update_errors();
  update_completeness();
  return true;
}

void SourceSet::reload() {
  for (auto& state : sources_) state.source->reload();
}

bool SourceSet::any_loaded() const {
  return std::ranges::any_of(units_, [](const auto& entry) { return entry.second.has_loaded; });
}

std::optional<Duration> SourceSet::shutdown_delay() const {
  std::optional<Duration> longest;
  for (const auto& [id, unit] : units_) longest = std::max(longest, unit.shutdown_delay);
  return longest;
}

void SourceSet::record(SourceState& state, SourceUpdate update) {
  if (update.being_edited) sink_.hold_removals(settling_time);
  for (const auto& warning : update.warnings) log_(LogLevel::warning, warning);
  for (const auto& id : update.gone) forget(id, "is gone", &Sink::remove);
  for (const auto& [id, reason] : update.stopped) forget(id, reason, &Sink::remove_now);
  for (auto& [id, change] : update.changed) {
    auto& unit = units_[id];
    unit.error = std::move(change.error);
    unit.refusal.reset();
    unit.candidate.reset();
    if (!change.declaration) continue;
    tell_cause(id, unit, change);
    health_.omissions.erase(id);
    if (const auto& omissions = change.declaration->omissions; !omissions.empty())
      health_.omissions[id] = omissions;
    unit.is_third_party = change.declaration->is_third_party;
    if (unit.is_third_party) unit.has_loaded = true;
    auto claims = claims_of(change.declaration->workloads);
    unit.candidate =
        std::make_unique<Candidate>(Candidate{std::move(*change.declaration), std::move(claims)});
  }
  state.missing = std::move(update.missing);
  state.problems = std::move(update.problems);
  state.complete = update.complete;
  state.may_be_partial = update.may_be_partial;
}

void SourceSet::tell_cause(const UnitId& id, const Unit& unit, const UnitChange& change) const {
  if (!on_cause_ || change.cause.empty()) return;
  const auto cause = printable(id) + " " + change.cause;
  for (const auto& workload : unit.workloads) on_cause_(workload, cause);
  for (const auto& workload : change.declaration->workloads) on_cause_(workload.id, cause);
}

void SourceSet::forget(const UnitId& id, const std::string& reason, void (Sink::*remove)(const WorkloadId&)) {
  const auto entry = units_.extract(id);
  if (!entry) return;
  log_(LogLevel::info, printable(id) + " " + reason);
  for (const auto& workload : entry.mapped().workloads) {
    if (on_cause_ && entry.mapped().is_third_party) on_cause_(workload, printable(id) + " " + reason);
    (sink_.*remove)(workload);
  }
  health_.errors.erase(id);
  health_.omissions.erase(id);
}

void SourceSet::accept_candidates(bool of_third_parties) {
  ClaimsByHolder wanted;
  for (auto& [id, unit] : units_) {
    if (!unit.candidate || unit.is_third_party != of_third_parties || is_missing(id)) continue;
    // Most edits keep the IDs that the unit holds. Those cannot clash, so no other unit is looked at.
    if (std::ranges::equal(unit.candidate->claims, unit.claims, {}, &Claim::key, &Claim::key)) {
      accept(unit);
    } else {
      wanted.emplace(id, unit.candidate->claims);
    }
  }
  if (wanted.empty()) return;

  ClaimsByHolder held;
  for (const auto& [id, unit] : units_) held.emplace(id, unit.claims);
  // Another unit may take a missing unit's IDs. That is how a renamed file keeps its services.
  auto defended = held;
  std::erase_if(defended, [&](const auto& entry) {
    return is_missing(entry.first) || (!of_third_parties && units_.at(entry.first).is_third_party);
  });
  for (auto& [id, clash] : find_clashes(defended, wanted)) {
    units_.at(id).refusal = std::move(clash);
    wanted.erase(id);
  }
  for (const auto& id : find_displaced(held, wanted)) withdraw(units_.at(id));
  for (const auto& [id, claims] : wanted) accept(units_.at(id));
}

void SourceSet::accept(Unit& unit) {
  const auto candidate = std::move(unit.candidate);
  const auto is_chosen_id = [](const Claim& claim) { return claim.key.kind != Claim::Kind::workload; };
  const bool may_have_to_yield = unit.is_third_party && std::ranges::any_of(candidate->claims, is_chosen_id);
  unit.accepted = may_have_to_yield ? std::make_unique<Candidate>(*candidate) : nullptr;
  auto& declaration = candidate->declaration;
  log_new_messages(unit, declaration);
  auto& workloads = declaration.workloads;
  for (const auto& id : std::exchange(unit.workloads, {})) {
    if (std::ranges::find(workloads, id, &Workload::id) == workloads.end()) sink_.remove(id);
  }
  unit.claims = std::move(candidate->claims);
  unit.shutdown_delay = declaration.shutdown_delay;
  unit.refusal.reset();
  for (auto& workload : workloads) {
    unit.workloads.push_back(workload.id);
    const auto set = sink_.set(std::move(workload), declaration.environment);
    if (set) continue;
    unit.refusal = set.error();
    // The sink would otherwise keep every leftover, in case one belongs to this workload.
    if (unit.is_third_party) sink_.remove(unit.workloads.back());
  }
  for (auto& report : declaration.reports) sink_.report(std::move(report));
  if (!unit.error && !unit.refusal) unit.has_loaded = true;
}

void SourceSet::log_new_messages(Unit& unit, const Declaration& declaration) {
  const auto before = std::exchange(unit.logged, {});
  const auto log_if_new = [&](LogLevel level, const std::string& message) {
    const auto hash = std::hash<std::string>{}(message);
    if (unit.logged.insert(hash).second && !before.contains(hash)) log_(level, message);
  };
  for (const auto& warning : declaration.warnings) log_if_new(LogLevel::warning, warning);
  for (const auto& omission : declaration.omissions) log_if_new(LogLevel::warning, omission.message);
  for (const auto& note : declaration.notes) log_if_new(LogLevel::info, note);
}

void SourceSet::withdraw(Unit& unit) {
  for (const auto& id : std::exchange(unit.workloads, {})) sink_.remove(id);
  unit.claims.clear();
  if (!unit.candidate) unit.candidate = std::move(unit.accepted);
}

bool SourceSet::is_missing(const UnitId& id) const {
  return std::ranges::any_of(sources_, [&](const SourceState& state) { return state.missing.contains(id); });
}

void SourceSet::reserve_unloaded() {
  std::set<std::string> unloaded;
  for (const auto& [id, unit] : units_) {
    if (unit.error && !unit.has_loaded) unloaded.insert(input::source_name(id));
  }
  if (std::exchange(reserved_, unloaded) != unloaded) sink_.reserve_sources(std::move(unloaded));
}

void SourceSet::update_errors() {
  const auto before = std::exchange(health_.errors, {});
  for (const auto& state : sources_) {
    for (const auto& [name, problem] : state.problems) health_.errors.emplace(name, problem.message);
  }
  for (const auto& [id, unit] : units_) {
    if (const auto& error = unit.error ? unit.error : unit.refusal)
      health_.errors.emplace(id, error->message);
  }

  // One bad var file fails every job with the same message, which is logged once.
  std::set<std::string_view> logged;
  for (const auto& [name, message] : before) {
    logged.insert(message);
    if (!health_.errors.contains(name)) log_(LogLevel::info, printable(name) + " loads again");
  }
  for (const auto& [name, message] : health_.errors) {
    if (logged.insert(message).second) log_(LogLevel::error, message);
  }
}

void SourceSet::update_completeness() {
  if (restored_) return;
  const auto has_tried = [](const SourceState& state) { return state.complete || !state.problems.empty(); };
  if (std::ranges::all_of(sources_, has_tried)) health_.all_tried = true;

  const auto has_loaded = [](const auto& entry) { return entry.second.has_loaded; };
  if (!std::ranges::all_of(sources_, &SourceState::complete) || !std::ranges::all_of(units_, has_loaded))
    return;
  health_.all_loaded = true;

  if (std::ranges::any_of(sources_, &SourceState::may_be_partial)) return;
  restored_ = true;
  sink_.restored();
}

}  // namespace consul_sync::source
