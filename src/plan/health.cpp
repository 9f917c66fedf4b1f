#include "plan/health.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/words.h"
#include "plan/maintenance.h"
#include "plan/own_checks.h"

namespace consul_sync {
namespace {

/// A service's place in a registration. The agent fills in what a sidecar leaves empty.
enum class Part { parent, sidecar };

bool has_moved(const Service& wanted, const Service& before, Part part) {
  const auto differs = [&](const auto& now, const auto& then) {
    return now != then && (part == Part::parent || now != std::remove_cvref_t<decltype(now)>{});
  };
  if (wanted.node)
    return external::host_of(wanted) != external::host_of(before) || wanted.port != before.port;
  return differs(wanted.address, before.address) || differs(wanted.socket_path, before.socket_path) ||
         differs(wanted.ports, before.ports) || (wanted.ports.empty() && differs(wanted.port, before.port));
}

// After a write that was half applied, a service has its new address, and its checks still probe the old one.
// A hashed check ID includes the address, so it tells the two apart.
bool probes_present_address(const CheckState& check, const Service& source, std::size_t checks_on_it) {
  if (!is_hashed(check.id) || check.type.empty() || parent_of_sidecar(source.id)) return true;
  for (std::size_t rank = 0; rank < checks_on_it; ++rank) {
    // If the check was declared with no name, the listed name is the agent's and was not hashed.
    for (const auto& name : {check.name, std::string{}}) {
      if (check.id == hashed_check_id(source, name, check.type, rank)) return true;
    }
  }
  return false;
}

// These rules match a new check with the earlier one that it replaces. The most reliable rule comes first.
using MatchRule = bool (*)(const Check& wanted, const CheckState& earlier);
constexpr std::array<MatchRule, 4> match_rules{
    [](const Check& wanted, const CheckState& earlier) {
      return earlier.id == wanted.id || earlier.id == stand_in_check_id(earlier.service, wanted.id);
    },
    [](const Check& wanted, const CheckState& earlier) { return earlier.name == wanted.name; },
    [](const Check& wanted, const CheckState& earlier) { return earlier.type == type_of(wanted.probe); },
    [](const Check&, const CheckState&) { return true; },
};

/// Returns the maintenance check of a service that this one replaces, and that the agent has lost.
const CheckState* mode_of_lost_predecessor(const Service& wanted, const PlanContext& context) {
  for (const auto* lost : context.lost.at_endpoint_of(wanted)) {
    if (context.is_wanted(lost->id)) continue;
    if (const auto* mode = find_maintenance(lost->id, context.lost)) return mode;
  }
  return nullptr;
}

/// Carries health to one service or sidecar, from its earlier registration and from the services it replaces.
class HealthTransfer {
 public:
  HealthTransfer(Service& service, Part part, const PlanContext& context)
      : service_(service), part_(part), context_(context), registered_(context.observed.find(service.id)) {}

  void run(const std::vector<const Service*>& predecessors, bool was_written,
           std::vector<CheckReset>& resets) {
    const auto* past = registered_ != nullptr ? registered_ : context_.lost.find(service_.id);
    const bool moved = past != nullptr && has_moved(service_, *past, part_);
    if (past != nullptr) {
      collect_checks_of(*past, context_.observed, !moved);
      collect_checks_of(*past, context_.lost, !moved);
    }
    for (const auto* predecessor : predecessors) collect_checks_of(*predecessor, context_.observed, true);
    if (maintenance_ == nullptr && part_ == Part::parent)
      maintenance_ = mode_of_lost_predecessor(service_, context_);

    std::vector<Check*> new_checks;
    for (auto& check : service_.checks) {
      if (check.id != lease_check_id(service_.id) && !keep_status(check, resets))
        new_checks.push_back(&check);
    }
    for (const auto matches : match_rules) {
      std::erase_if(new_checks, [&](Check* check) { return take_earlier_status(*check, matches); });
    }
    // A declared status applies only to the first registration, at the first address.
    const bool repairing =
        past != nullptr && part_ == Part::parent && marks::same_declaration(*past, service_);
    if (moved || repairing || was_written) {
      for (auto* check : new_checks) check->initial_status.reset();
    }
    // A sidecar with no checks gets no maintenance check, because the agent would then leave out its two
    // default checks.
    if (maintenance_ != nullptr && registered_ == nullptr &&
        (part_ == Part::parent || !service_.checks.empty())) {
      service_.checks.push_back(maintenance_check(service_.id, maintenance_->notes));
    }
  }

 private:
  void collect_checks_of(const Service& source, const Observed& record, bool same_instance) {
    for (const auto& check : record.checks_of(source.id)) {
      if (check.id == maintenance_check_id(source.id)) maintenance_ = &check;
      if (same_instance && can_pass_on_status(check, source, record)) earlier_checks_.push_back(&check);
    }
    // The worst health comes first, so that an uncertain match picks it.
    std::ranges::sort(earlier_checks_, std::greater{}, &CheckState::health);
  }

  [[nodiscard]] bool is_wanted(const CheckId& id) const {
    return std::ranges::find(service_.checks, id, &Check::id) != service_.checks.end();
  }

  [[nodiscard]] bool can_pass_on_status(const CheckState& check, const Service& source,
                                        const Observed& record) const {
    if (check.id == lease_check_id(source.id) || check.id == eviction_check_id(source.id) ||
        check.id == stop_check_id(source.id))
      return false;
    if (is_wanted(check.id))
      return context_.observed.find_check(check.id) == nullptr && marks::is_marked(check);
    const auto stands_in = [&](const Check& wanted) {
      return check.id == stand_in_check_id(check.service, wanted.id);
    };
    return std::ranges::any_of(service_.checks, stands_in) ||
           (context_.ownership.owns(check, source) &&
            probes_present_address(check, source, record.checks_of(source.id).size()));
  }

  // The agent keeps the status of a check ID that it already has, whatever we send. Returns whether it has
  // it.
  bool keep_status(Check& check, std::vector<CheckReset>& resets) const {
    const auto* held = context_.observed.find_check(check.id);
    const auto* holder = held != nullptr ? context_.observed.find(held->service) : nullptr;
    if (holder == nullptr) return false;
    // A hashed ID changes with its service's address, but not with that of the service's node.
    const bool moved = (!is_hashed(check.id) || service_.node) && has_moved(service_, *holder, part_);
    const bool retyped = !held->type.empty() && held->type != type_of(check.probe);
    const bool taken = holder->id != service_.id;
    check.initial_status = moved ? Health::critical : true_status_of(*held);

    // A moved check is reset even if it was listed as critical, because it may have passed since.
    if (moved || retyped || taken || check.initial_status != held->health) {
      auto& reset =
          resets.emplace_back(CheckReset{check.id, stand_in_check_id(service_.id, check.id), holder->id});
      if (taken) reset.placeholder = placeholder_check(*held);
    } else if (check.deregister_critical_after > Duration::zero()) {
      // Send no status: if this check has vanished since the list, Consul reaped it for failing.
      check.initial_status.reset();
    }
    return true;
  }

  // A reused ID may carry an earlier check's status. That happens after an interrupted reset, and when a
  // check is dropped and a later one with the same name and type takes its rank. The worse status is used.
  [[nodiscard]] Health true_status_of(const CheckState& held) const {
    auto health = held.health;
    for (const auto* leaving : earlier_checks_) {
      const bool same_name_and_type = is_hashed(held.id) && leaving->name == held.name &&
                                      leaving->type == held.type && !is_wanted(leaving->id);
      if (same_name_and_type || leaving->id == stand_in_check_id(leaving->service, held.id))
        health = std::max(health, leaving->health);
    }
    return health;
  }

  bool take_earlier_status(Check& check, MatchRule matches) {
    const auto found = std::ranges::find_if(
        earlier_checks_, [&](const CheckState* earlier) { return matches(check, *earlier); });
    if (found == earlier_checks_.end()) return false;
    check.initial_status = true_status_of(**found);
    earlier_checks_.erase(found);
    return true;
  }

  Service& service_;
  Part part_;
  const PlanContext& context_;
  const Service* registered_;
  std::vector<const CheckState*> earlier_checks_;  // A new check may take the status of one of these.
  const CheckState* maintenance_{};
};

/// The health of a task that has restarted says nothing about the new one. The lease and maintenance mode
/// stay.
void discard_health(Service& part, const Observed& observed, std::vector<CheckReset>& resets) {
  for (auto& check : part.checks) {
    if (check.id == lease_check_id(part.id) || check.id == maintenance_check_id(part.id)) continue;
    check.initial_status = Health::critical;
    const auto* held = observed.find_check(check.id);
    if (held != nullptr && held->service == part.id &&
        std::ranges::count(resets, check.id, &CheckReset::check) == 0)
      resets.push_back({check.id, stand_in_check_id(part.id, check.id), part.id, {}});
  }
}

}  // namespace

std::vector<CheckReset> carry_health(Service& service, const PlanContext& context,
                                     const ServiceHistory& history) {
  std::vector<CheckReset> resets;
  const auto predecessors = predecessors_of(service, context);
  HealthTransfer{service, Part::parent, context}.run(predecessors, history.was_written, resets);
  if (service.sidecar) {
    std::vector<const Service*> their_sidecars;
    for (const auto* predecessor : predecessors) {
      const auto* sidecar = context.find_ours(sidecar_id(predecessor->id));
      if (sidecar != nullptr && !has_moved(*service.sidecar, *sidecar, Part::sidecar)) {
        their_sidecars.push_back(sidecar);
      }
    }
    HealthTransfer{*service.sidecar, Part::sidecar, context}.run(their_sidecars, history.was_written, resets);
  }
  // A service that the agent has never had, or that we have removed, has no health to discard.
  if (history.has_restarted &&
      (context.observed.find(service.id) != nullptr || context.lost.find(service.id) != nullptr)) {
    for (auto* part : with_sidecar(service)) discard_health(*part, context.observed, resets);
  }
  return resets;
}

std::vector<const Service*> predecessors_of(const Service& wanted, const PlanContext& context) {
  if (context.find_ours(wanted.id) != nullptr) return {};
  auto found = context.observed.at_endpoint_of(wanted);
  std::erase_if(found, [&](const Service* other) {
    return !context.ownership.may_succeed(*other) || context.is_wanted(other->id);
  });
  return found;
}

}  // namespace consul_sync
