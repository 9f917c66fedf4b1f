#include "plan/plan.h"

#include <map>
#include <utility>

#include "model/ids.h"
#include "plan/conflict.h"
#include "plan/diff.h"
#include "plan/health.h"

namespace consul_sync {
namespace {

// A plan is made from one reading, so a service that gives a check up would take it for stale even after
// another has taken it over. It must remove the placeholder instead, unless its own turn came first.
void hand_over(CheckReset& reset, const Action& taker, std::vector<Action>& actions) {
  for (auto& action : actions) {
    auto* giver = std::get_if<Update>(&action);
    if (giver == nullptr || std::erase(giver->stale_checks, reset.check) == 0) continue;
    if (&action < &taker) reset.placeholder.reset();
    if (reset.placeholder) giver->stale_checks.push_back(reset.placeholder->id);
  }
}

void spare_moved_checks(std::vector<Action>& actions) {
  for (auto& action : actions) {
    auto* update = std::get_if<Update>(&action);
    auto* registration = std::get_if<Register>(&action);
    if (update == nullptr && registration == nullptr) continue;
    for (auto& reset : update != nullptr ? update->resets : registration->resets) {
      if (reset.placeholder) hand_over(reset, action, actions);
    }
  }
}

// Tells each removal of the declared services that it depends on, or would harm.
void link_removals(std::map<ServiceId, Action>& removals, const Desired& desired,
                   const Situation& situation) {
  const auto removal_of = [&](const ServiceId& id) {
    const auto found = removals.find(id);
    return found == removals.end() ? nullptr : std::get_if<Remove>(&found->second);
  };
  for (const auto& [id, registration] : desired) {
    const auto& wanted = registration.service;
    for (const auto& replaced : replaced_by(wanted, situation)) {
      if (auto* removal = removal_of(replaced)) removal->successors.push_back(id);
    }
    for (const auto* twin : situation.observed.case_twins_of(id)) {
      auto* removal = removal_of(twin->id);
      if (removal == nullptr || find_conflict(wanted, situation)) continue;
      removal->case_twin = service_of(*plan_write(wanted, situation, true));
    }
  }
}

}  // namespace

Plan plan(const Desired& desired, const Observed& observed, const PlanOptions& options) {
  const Observed nothing_lost;
  const Situation situation{observed, nothing_lost, options.ownership,
                            [&](const ServiceId& id) { return find_holder(desired, id) != nullptr; }};
  Plan result;
  for (const auto& [id, registration] : desired) {
    if (auto action = plan_write(registration.service, situation, options.force)) {
      result.actions.push_back(std::move(*action));
    } else {
      ++result.unchanged;
    }
  }
  spare_moved_checks(result.actions);
  if (!options.prune) return result;

  std::map<ServiceId, Action> removals;
  for (const auto& [id, registered] : observed.services()) {
    if (!options.ownership.owns(registered) || situation.is_wanted(id)) continue;
    removals.emplace(id, plan_removal(registered, observed));
  }
  if (!removals.empty()) link_removals(removals, desired, situation);
  for (auto& [id, removal] : removals) result.actions.push_back(std::move(removal));
  return result;
}

std::optional<Action> plan_write(const Service& wanted, const Situation& situation, bool force) {
  if (auto reason = find_conflict(wanted, situation)) return Conflict{wanted, std::move(*reason)};

  const auto* registered = situation.observed.find(wanted.id);
  if (registered == nullptr) {
    Register action{.service = wanted};
    action.resets = carry_health(action.service, situation);
    return action;
  }

  auto difference = diff(wanted, *registered, situation);
  if (!difference.any() && !force) return {};
  Update action{.service = wanted,
                .changes = std::move(difference.changes),
                .declaration_changed = difference.declaration_changed,
                .stale_checks = std::move(difference.stale_checks)};
  for (auto* part : with_sidecar(action.service)) {
    const auto* held = situation.observed.find(part->id);
    if (held == nullptr || !tags_are_overridable(*part, *held)) continue;
    part->tags = held->tags;
    action.keep_catalog_tags.push_back(part->id);
  }
  action.resets = carry_health(action.service, situation);
  return action;
}

Action plan_removal(const Service& registered, const Observed& observed) {
  const bool under_way = observed.find_check(eviction_check_id(registered.id)) != nullptr;
  if (under_way || !is_addressable(registered.id.str())) return Evict{registered, under_way};
  return Remove{.service = registered};
}

}  // namespace consul_sync
