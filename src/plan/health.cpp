#include "plan/health.h"

#include <algorithm>
#include <array>

#include "model/ids.h"
#include "model/marks.h"
#include "model/words.h"

namespace consul_sync {
namespace {

bool has_moved(const Service& wanted, const Service& before, Role role) {
  const bool exact = role == Role::parent;
  return (wanted.address != before.address && (exact || !wanted.address.empty())) ||
         (wanted.port != before.port && ((exact && wanted.ports.empty()) || wanted.port != 0));
}

Check stand_in_for(const CheckState& replaced, Health health) {
  return {.name = replaced.name,
          .probe = TtlProbe{std::chrono::minutes{5}},
          .initial_status = health,
          .notes = "Holds this service's health while consul-sync replaces a check.",
          .id = stand_in_check_id(replaced.id)};
}

std::vector<const Service*> predecessors_of(const Service& wanted, const Situation& situation) {
  if (situation.observed.find(wanted.id) != nullptr) return {};
  auto found = situation.observed.at_endpoint_of(wanted);
  std::erase_if(found, [&](const Service* other) {
    return !situation.ownership.owns(*other) || situation.is_wanted(other->id);
  });
  return found;
}

// From the surest sign that a check succeeds an earlier one to the weakest.
using Likeness = bool (*)(const Check& wanted, const CheckState& earlier);
constexpr std::array<Likeness, 4> likenesses{
    [](const Check& wanted, const CheckState& earlier) {
      return earlier.id == wanted.id || earlier.id == stand_in_check_id(wanted.id);
    },
    [](const Check& wanted, const CheckState& earlier) { return earlier.name == wanted.name; },
    [](const Check& wanted, const CheckState& earlier) { return earlier.type == type_of(wanted.probe); },
    [](const Check&, const CheckState&) { return true; },
};

/// Carries health to one service or sidecar from its own past and from the services that it replaces.
class Inheritance {
 public:
  Inheritance(Service& heir, Role role, const Situation& situation)
      : heir_(heir), role_(role), situation_(situation), registered_(situation.observed.find(heir.id)) {}

  void run(const std::vector<const Service*>& predecessors, std::vector<CheckReset>& resets) {
    const auto* past = registered_ != nullptr ? registered_ : situation_.lost.find(heir_.id);
    const bool moved = past != nullptr && has_moved(heir_, *past, role_);
    if (past != nullptr) {
      consider(*past, situation_.observed, !moved);
      consider(*past, situation_.lost, !moved);
    }
    for (const auto* predecessor : predecessors) consider(*predecessor, situation_.observed, true);

    std::vector<Check*> fresh;
    for (auto& check : heir_.checks) {
      if (check.id != lease_check_id(heir_.id) && !keep_status(check, resets)) fresh.push_back(&check);
    }
    for (const auto likeness : likenesses) {
      std::erase_if(fresh, [&](Check* check) { return inherit(*check, likeness); });
    }
    // A declared status is a promise about the first registration, at the first address.
    const bool repairing =
        past != nullptr && role_ == Role::parent &&
        marks::value_of(*past, marks::digest_key) == marks::value_of(heir_, marks::digest_key);
    if (moved || repairing) {
      for (auto* check : fresh) check->initial_status.reset();
    }
    // A sidecar given any check would lose the agent's own two.
    if (maintenance_ != nullptr && registered_ == nullptr &&
        (role_ == Role::parent || !heir_.checks.empty())) {
      heir_.checks.push_back(maintenance_check(heir_.id, maintenance_->notes));
    }
  }

 private:
  void consider(const Service& source, const Observed& record, bool same_instance) {
    for (const auto& check : record.checks_of(source.id)) {
      if (check.id == maintenance_check_id(source.id)) maintenance_ = &check;
      if (same_instance && is_bequeathed(check, source)) estate_.push_back(&check);
    }
    // Where the match is a guess, it errs towards the worse health.
    std::ranges::sort(estate_, std::greater{}, &CheckState::health);
  }

  [[nodiscard]] bool is_bequeathed(const CheckState& check, const Service& source) const {
    if (check.id == lease_check_id(source.id) || check.id == eviction_check_id(source.id)) return false;
    const bool still_wanted = std::ranges::find(heir_.checks, check.id, &Check::id) != heir_.checks.end();
    return still_wanted ? situation_.observed.find_check(check.id) == nullptr
                        : situation_.ownership.owns(check, source);
  }

  // The agent keeps the status of a check ID that it already has, whatever we send.
  bool keep_status(Check& check, std::vector<CheckReset>& resets) const {
    const auto* held = situation_.observed.find_check(check.id);
    const auto* holder = held != nullptr ? situation_.observed.find(held->service) : nullptr;
    if (holder == nullptr) return false;
    const bool unproven = !is_hashed(check.id) && has_moved(heir_, *holder, role_);
    const bool retyped = !held->type.empty() && held->type != type_of(check.probe);
    const bool taken = holder->id != heir_.id;
    check.initial_status = unproven ? Health::critical : held->health;
    if (unproven || retyped || taken) {
      resets.push_back({holder->id, check.id,
                        stand_in_for(*held, taken ? held->health : *check.initial_status),
                        taken && !situation_.is_wanted(holder->id)});
    }
    return true;
  }

  bool inherit(Check& check, Likeness likeness) {
    const auto found =
        std::ranges::find_if(estate_, [&](const CheckState* earlier) { return likeness(check, *earlier); });
    if (found == estate_.end()) return false;
    check.initial_status = (*found)->health;
    estate_.erase(found);
    return true;
  }

  Service& heir_;
  Role role_;
  const Situation& situation_;
  const Service* registered_;
  std::vector<const CheckState*> estate_;  // Earlier checks whose status a new one may take.
  const CheckState* maintenance_{};
};

}  // namespace

std::vector<CheckReset> carry_health(Service& service, const Situation& situation) {
  std::vector<CheckReset> resets;
  const auto predecessors = predecessors_of(service, situation);
  Inheritance{service, Role::parent, situation}.run(predecessors, resets);
  if (service.sidecar) {
    std::vector<const Service*> their_sidecars;
    for (const auto* predecessor : predecessors) {
      const auto* sidecar = situation.observed.find(sidecar_id(predecessor->id));
      if (sidecar != nullptr && situation.ownership.owns(*sidecar) &&
          !has_moved(*service.sidecar, *sidecar, Role::sidecar)) {
        their_sidecars.push_back(sidecar);
      }
    }
    Inheritance{*service.sidecar, Role::sidecar, situation}.run(their_sidecars, resets);
  }
  return resets;
}

std::vector<ServiceId> replaced_by(const Service& wanted, const Situation& situation) {
  std::vector<ServiceId> ids;
  for (const auto* predecessor : predecessors_of(wanted, situation)) {
    ids.push_back(predecessor->id);
    ids.push_back(sidecar_id(predecessor->id));
  }
  return ids;
}

Check maintenance_check(const ServiceId& service, std::string reason) {
  constexpr std::chrono::years never{100};
  return {.name = "Service Maintenance Mode",
          .probe = TtlProbe{never},
          .initial_status = Health::critical,
          .notes = std::move(reason),
          .id = maintenance_check_id(service)};
}

}  // namespace consul_sync
