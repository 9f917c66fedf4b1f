#include "plan/health.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "model/ids.h"
#include "model/marks.h"
#include "model/words.h"

namespace consul_sync {
namespace {

bool has_moved(const Service& wanted, const Service& before, Role role) {
  const auto differs = [&](const auto& now, const auto& then) {
    return now != then && (role == Role::parent || now != std::remove_cvref_t<decltype(now)>{});
  };
  return differs(wanted.address, before.address) || differs(wanted.socket_path, before.socket_path) ||
         differs(wanted.ports, before.ports) || (wanted.ports.empty() && differs(wanted.port, before.port));
}

// After a write that was half applied, a service has its new address and still the checks of its old one.
bool probes_present_address(const CheckState& check, const Service& source, std::size_t checks_on_it) {
  if (!is_hashed(check.id) || check.type.empty() || parent_of_sidecar(source.id)) return true;
  for (std::size_t rank = 0; rank < checks_on_it; ++rank) {
    // The agent names a check that we did not.
    for (const auto& name : {check.name, std::string{}}) {
      if (check.id == hashed_check_id(source, name, check.type, rank)) return true;
    }
  }
  return false;
}

Check placeholder_for(const CheckState& taken) {
  return {.name = taken.name,
          .probe = TtlProbe{std::chrono::minutes{5}},
          .initial_status = taken.health,
          .notes = "Holds the status of a check that has moved to another service.",
          .id = stand_in_check_id(taken.service, stand_in_check_id(taken.service, taken.id))};
}

std::vector<const Service*> predecessors_of(const Service& wanted, const Situation& situation) {
  const auto* registered = situation.observed.find(wanted.id);
  if (registered != nullptr && situation.ownership.owns(*registered)) return {};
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
      return earlier.id == wanted.id || earlier.id == stand_in_check_id(earlier.service, wanted.id);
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
      if (same_instance && is_bequeathed(check, source, record)) estate_.push_back(&check);
    }
    // Where the match is a guess, it errs towards the worse health.
    std::ranges::sort(estate_, std::greater{}, &CheckState::health);
  }

  [[nodiscard]] bool is_wanted(const CheckId& id) const {
    return std::ranges::find(heir_.checks, id, &Check::id) != heir_.checks.end();
  }

  [[nodiscard]] bool is_bequeathed(const CheckState& check, const Service& source,
                                   const Observed& record) const {
    if (check.id == lease_check_id(source.id) || check.id == eviction_check_id(source.id)) return false;
    if (is_wanted(check.id)) return situation_.observed.find_check(check.id) == nullptr;
    const auto stands_in = [&](const Check& wanted) {
      return check.id == stand_in_check_id(check.service, wanted.id);
    };
    return std::ranges::any_of(heir_.checks, stands_in) ||
           (situation_.ownership.owns(check, source) &&
            probes_present_address(check, source, record.checks_of(source.id).size()));
  }

  // The agent keeps the status of a check ID that it already has, whatever we send.
  bool keep_status(Check& check, std::vector<CheckReset>& resets) const {
    const auto* held = situation_.observed.find_check(check.id);
    const auto* holder = held != nullptr ? situation_.observed.find(held->service) : nullptr;
    if (holder == nullptr) return false;
    const bool unproven = !is_hashed(check.id) && has_moved(heir_, *holder, role_);
    const bool retyped = !held->type.empty() && held->type != type_of(check.probe);
    const bool taken = holder->id != heir_.id;
    check.initial_status = unproven ? Health::critical : earned_by(*held);

    // An unproven check that looked critical may have passed since, at its old address.
    if (unproven || retyped || taken || check.initial_status != held->health) {
      auto& reset =
          resets.emplace_back(CheckReset{check.id, stand_in_check_id(heir_.id, check.id), holder->id});
      if (taken) reset.placeholder = placeholder_for(*held);
    } else if (check.deregister_critical_after > Duration::zero()) {
      // What we send counts only if the check has gone since we looked, and this one goes by failing.
      check.initial_status.reset();
    }
    return true;
  }

  // An ID may speak for a check that it no longer is: after a reset that was broken off, or when an earlier
  // check of the same name and type is dropped and the rest move up.
  [[nodiscard]] Health earned_by(const CheckState& held) const {
    auto health = held.health;
    for (const auto* leaving : estate_) {
      const bool its_equal = is_hashed(held.id) && leaving->name == held.name && leaving->type == held.type &&
                             !is_wanted(leaving->id);
      if (its_equal || leaving->id == stand_in_check_id(leaving->service, held.id))
        health = std::max(health, leaving->health);
    }
    return health;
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
