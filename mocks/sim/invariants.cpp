// The rules by which `InvariantChecker` judges each call.

#include <algorithm>
#include <chrono>

#include "base/duration.h"
#include "model/ids.h"
#include "model/marks.h"
#include "sim/invariant_checker.h"

namespace consul_sync::mocks {
namespace {

/// A check must fail for a minute before Consul reaps its service, so older health may be wrong by now.
constexpr Duration health_lifetime = std::chrono::minutes{1};

bool includes_check(const Service& sent, const CheckId& check) {
  return std::ranges::count(sent.checks, check, &Check::id) > 0;
}

/// Whether the service's mark says that it holds the role. An operator may have changed its tags.
bool is_marked_with_role(const Service& service, const std::string& tag) {
  return marks::value_of(service, marks::roles_key).find(tag + "=yes") != std::string_view::npos;
}

}  // namespace

void InvariantChecker::judge_registration(const Service& sent) {
  if (restores_twin(sent)) return;
  if (!adopts(sent.id)) judge_ownership(sent.id);
  if (sent.sidecar && !adopts(sent.sidecar->id)) judge_ownership(sent.sidecar->id);
  for (const auto& check : sent.checks) judge_ownership(check.id);
  if (includes_check(sent, eviction_check_id(sent.id))) {
    removed_ids_.insert(sent.id);
    judge_removal(sent.id);
    if (node_.local.find_service(sent.id) == nullptr && !is_awaited_by_successor(sent))
      known_maintenance_.erase(sent.id);
    return;
  }
  judge_maintenance(sent);
  judge_health(sent);
  judge_roles(sent);
}

// Nothing foreign is touched.

bool InvariantChecker::adopts(const ServiceId& id) const {
  const auto* seen = view().service(id);
  if (seen == nullptr) seen = node_.local.find_service(id);
  return seen != nullptr && adopts(*seen);
}

bool InvariantChecker::adopts(const Service& seen) const {
  if (declarations_->last_change(seen.id) > request_->decided) return scope_.may_adopt(seen, nullptr);
  const auto* declared = declarations_->wanted(seen.id);
  return declared != nullptr && scope_.may_adopt(seen, &declared->spec);
}

// Removing an ID takes its case twin out of the catalog. The twin may be registered again, unchanged.
bool InvariantChecker::restores_twin(const Service& sent) const {
  const auto* seen = view().service(sent.id);
  if (seen == nullptr || scope_.owns(*seen) ||
      std::ranges::none_of(removed_ids_, [&](const ServiceId& id) { return are_case_twins(id, sent.id); })) {
    return false;
  }
  auto as_stored = sent;
  as_stored.token = {};
  return as_stored == *seen;
}

// Someone may take an ID at any time after a list. But before a process writes to a chosen ID that it does
// not know to be its own, it must have listed the agent since the ID was declared.
void InvariantChecker::judge_ownership(const ServiceId& id) const {
  const auto* held = node_.local.find_service(id);
  if (held == nullptr || scope_.owns(*held)) return;
  const auto* seen = view().service(id);
  if (seen != nullptr && !scope_.owns(*seen)) violated("touched the foreign service", id.str());
  const auto changed = declarations_->last_change(id);
  if (seen == nullptr && !is_hashed(parent_of_sidecar(id).value_or(id)) && view().last_listed() < changed &&
      changed < request_->decided) {
    violated("did not look before touching the foreign service", id.str());
  }
}

void InvariantChecker::judge_ownership(const CheckId& id) const {
  const auto* held = node_.local.find_check(id);
  const auto* seen = view().check(id);
  if (held == nullptr || seen == nullptr || is_maintenance(id)) return;
  const auto& holder = held->state.service;
  const auto* service = node_.local.find_service(holder);
  if (!made_by_operator(*held, node_) && (service == nullptr || scope_.owns(*service))) return;

  // Adopting a service takes over the checks that are declared for it, and those that Consul named after it.
  if (adopts(holder) || (seen->service && (adopts(seen->service->id) || adopts(*seen->service)))) return;
  const auto* seen_service = view().service(holder);
  const bool on_foreign_service =
      seen_service != nullptr && seen_service == seen->service.get() && !scope_.owns(*seen_service);
  const bool is_adopted =
      (scope_.adoption.unowned || scope_.adoption.matching) && id.str().starts_with("service:");
  if (on_foreign_service || (seen->by_operator && !is_adopted))
    violated("touched the foreign check", id.str());
}

// Nothing wanted is removed, and a replaced service stays until all its successors are registered.

const DeclaredService* InvariantChecker::known_to_be_wanted(const ServiceId& id) const {
  const auto* declared = declarations_->wanted(id);
  return declared != nullptr && declared->since < request_->decided ? declared : nullptr;
}

void InvariantChecker::judge_removal(const ServiceId& id) const {
  if (known_to_be_wanted(id) != nullptr) violated("removed the wanted service", id.str());
  if (request_->removals_were_held && may_be_held(id) && declarations_->last_change(id) < request_->decided)
    violated("did not hold the removal of", id.str());
  judge_handover(id);
  judge_stop(id);
  const auto* leaving = node_.local.find_service(id);
  // A service that is being evicted gets no traffic, so it has nothing to hand over.
  if (leaving != nullptr && leaving == view().service(id) &&
      node_.local.find_check(eviction_check_id(id)) == nullptr && is_awaited_by_successor(*leaving)) {
    violated("did not wait for every successor of", id.str());
  }
}

// A process leaves alone what a later process has registered, unless a lapsed lease or a stop shows that
// process to be gone.
void InvariantChecker::judge_handover(const ServiceId& id) const {
  const auto* held = node_.local.find_service(id);
  if (held == nullptr || !is_of_later_process(*held) || view().check(stop_check_id(id)) != nullptr) return;
  const auto* seen = view().service(id);
  const auto* lease = view().check(lease_check_id(id));
  if (seen != nullptr && is_of_later_process(*seen) && (lease == nullptr || !lease->was_critical))
    violated("removed its successor's service", id.str());
  const auto dropped = declarations_->last_change(id);
  if (dropped_.contains(id) && view().last_listed() < dropped && dropped < request_->decided)
    violated("did not look before removing its successor's service", id.str());
}

bool InvariantChecker::is_awaited_by_successor(const Service& leaving) const {
  const auto is_ours = [&](const Service* service) { return service != nullptr && scope_.owns(*service); };
  for (const auto& [id, declared] : declarations_->services()) {
    if (!declared.wanted || declared.is_sidecar || !same_instance(declared.spec, leaving)) continue;
    const auto told = told_.find(declared.workload);
    if (told == told_.end() || std::max(told->second.first, declared.changed) > request_->decided) continue;
    if (!is_ours(view().service(id)) && !is_ours(node_.local.find_service(id))) return true;
  }
  return false;
}

// Maintenance is not lost.

bool InvariantChecker::may_end_maintenance(const ServiceId& id) const {
  const auto until = may_end_maintenance_until_.find(id);
  return until != may_end_maintenance_until_.end() && until->second > request_->decided;
}

// A service that stops in maintenance mode stays registered, unless a successor takes the mode over.
void InvariantChecker::judge_stop(const ServiceId& id) const {
  const auto* held = node_.local.find_service(id);
  const auto dropped = declarations_->last_change(id);
  if (purges_ || held == nullptr || !in_maintenance(node_.local, id) || dropped > request_->decided) return;
  const auto stopped = stopped_.find(id);
  const bool has_stopped =
      keeps_maintenance_ || (stopped != stopped_.end() && stopped->second.registered.get() == held &&
                             stopped->second.at > dropped && stopped->second.at < request_->decided);
  const auto was_seen = [&](const CheckId& check) {
    return view().check(check) != nullptr && node_.local.find_check(check) != nullptr;
  };
  if (has_stopped && dropped_.contains(id) && view().last_listed() < dropped)
    violated("did not look for maintenance mode before removing", id.str());
  const auto may_succeed = [&](const auto& entry) {
    const auto& declared = entry.second;
    return declared.changed > request_->decided || (declared.wanted && same_instance(declared.spec, *held));
  };
  if ((has_stopped || was_seen(stop_check_id(id))) && view().service(id) == held &&
      was_seen(maintenance_check_id(id)) && std::ranges::none_of(declarations_->services(), may_succeed))
    violated("ended by a removal the maintenance mode of the stopped service", id.str());
}

bool InvariantChecker::replaces(const Service& sent, const ServiceId& other) const {
  const auto dropped = declarations_->last_change(other);
  if (declarations_->wanted(other) != nullptr || dropped > request_->decided ||
      view().service(sent.id) != nullptr)
    return false;
  if (const auto* held = node_.local.find_service(other))
    return held == view().service(other) && same_instance(*held, sent) && scope_.owns(*held);
  // The agent has lost the other service, and this one was declared by the time that the other was dropped.
  // It is compared as it last was, since a write may have moved it after the list that showed its mode.
  const auto* lost = view().last_seen(other);
  return lost != nullptr && same_instance(*lost, sent) && dropped_.contains(other) &&
         declarations_->last_change(sent.id) <= dropped;
}

// A service that is repaired, or that replaces another at its address and port, is still in maintenance.
void InvariantChecker::judge_maintenance(const Service& sent) {
  const auto decided = request_->decided;
  const auto* declared = known_to_be_wanted(sent.id);
  if (declared == nullptr || node_.local.find_service(sent.id) != nullptr) return;
  if (includes_check(sent, maintenance_check_id(sent.id)) || may_end_maintenance(sent.id)) return;

  for (const auto& [id, learnt] : known_maintenance_) {
    if (replaces(sent, id) && learnt < decided && !may_end_maintenance(id)) {
      violated("lost maintenance mode in replacing", id.str());
    }
  }
  const auto known = known_maintenance_.extract(sent.id);
  if (!known || known.mapped() < declared->since || known.mapped() > decided) return;
  // The process may assume that the service is still registered if it has listed the agent since this edit.
  const bool vanished_unseen = view().service(sent.id) != nullptr &&
                               (view().last_listed() > declared->changed || declared->changed > decided ||
                                known.mapped() > declared->changed);
  if (!vanished_unseen) violated("lost maintenance mode in repairing", sent.id.str());
}

// Health is not invented.

void InvariantChecker::judge_check_removal(const CheckId& id) const {
  if (is_maintenance(id)) violated("removed the maintenance check", id.str());
  const auto* held = node_.local.find_check(id);
  if (held == nullptr) return;
  if (const auto& service = held->state.service; id == stop_check_id(service) &&
                                                 declarations_->wanted(service) == nullptr &&
                                                 declarations_->last_change(service) < request_->decided)
    violated("gave traffic to the stopped service", service.str());
  if (node_.local.checks_of(held->state.service).size() > 1) return;
  // A service with no checks counts as passing. The process is not to blame if someone else has written since
  // its list.
  const auto* declared = declarations_->wanted(held->state.service);
  // `judge_ownership` judges a check that is on someone else's service.
  const auto* holder = node_.local.find_service(held->state.service);
  if (holder == nullptr || !scope_.owns(*holder)) return;
  if (declared != nullptr && declared->changed < request_->decided && !declared->spec.checks.empty() &&
      others_writes() == request_->others_writes) {
    violated("left no check on", held->state.service.str());
  }
}

bool InvariantChecker::moves(const Service& sent) const {
  const auto* before = node_.local.find_service(sent.id);
  return before != nullptr && view().service(sent.id) == before && !same_address_and_port(*before, sent);
}

void InvariantChecker::judge_health(const Service& sent) const {
  for (const auto& check : sent.checks) {
    const auto* held = node_.local.find_check(check.id);
    if (held == nullptr) {
      judge_initial_health(sent, check, check.initial_status.value_or(Health::critical));
    } else if (moves(sent) && !is_hashed(check.id) && view().check(check.id) != nullptr) {
      // The agent keeps the status of a check ID that it has, though that was earned at another address.
      judge_initial_health(sent, check, held->state.health);
    }
  }
}

void InvariantChecker::judge_initial_health(const Service& sent, const Check& check, Health health) const {
  if (health == Health::critical || check.id == lease_check_id(sent.id)) return;
  if (may_use_declared_status(sent, check, health)) return;
  const auto seen_at = view().saw_health(sent, check.id, health);
  if (!seen_at) violated("invented health for", sent.id.str());
  if (request_->began_at - std::max(*seen_at, request_->list_confirmed_at) >
      health_lifetime + repeated_list_time_) {
    violated("carried over health that was seen too long ago for", sent.id.str());
  }
}

// A declared status holds for a first registration, but not for a move or a repair.
bool InvariantChecker::may_use_declared_status(const Service& sent, const Check& check, Health health) const {
  const auto* declared = declarations_->wanted(sent.id);
  if (declared == nullptr || declared->changed > request_->decided) return true;
  const auto* last = view().last_seen(check.id);
  // A later part of the list that showed the check may have shown that someone else has taken the ID.
  const auto* before = view().last_seen(sent.id);
  const bool repairs =
      before != nullptr && scope_.owns(*before) && last != nullptr && !last->during_write &&
      last->listed > declared->changed && last->service && last->service->id == sent.id &&
      scope_.owns(*last->service) &&
      marks::value_of(*last->service, marks::digest_key) == marks::value_of(sent, marks::digest_key);
  return !moves(sent) && !repairs &&
         std::ranges::count(declared->spec.checks, health, &CheckSpec::status) > 0;
}

// A role is neither granted nor withdrawn without a reason. `RoleBound` judges how long it may stay.

void InvariantChecker::judge_roles(const Service& sent) {
  // Such a service has no roles, and takes whatever tags the catalog has under its ID.
  if (sent.enable_tag_override) return;
  const auto* seen = view().service(sent.id);
  const auto* declared = known_to_be_wanted(sent.id);
  const auto told_at = declared != nullptr ? last_told_at(declared->workload) : std::nullopt;
  environment_.role_bound.registered(
      sent.id, parse_duration(marks::value_of(sent, marks::lease_key)).value_or(Duration{}));
  for (const auto& tag : sent.tags) {
    if (!is_role_tag(tag)) continue;
    const RoleKey role{sent.id, tag};
    // A process keeps a registered role until the first result, for which it waits from when it was told.
    environment_.role_bound.supported(role,
                                      std::min(told_at.value_or(request_->began_at), request_->began_at));
    const auto results = role_results_.find(role);
    if (results != role_results_.end() && results->second.was_earned(request_->decided)) {
      results->second.granted(request_->decided);
    } else if (seen == nullptr || !is_marked_with_role(*seen, tag)) {
      violated("granted " + tag + " too soon to", sent.id.str());
    }
  }
  if (declared == nullptr || declared->changed > request_->decided || !told_at) return;
  for (const auto& role : declared->spec.roles) {
    const auto tag = tag_of_role(role.name);
    if (std::ranges::count(sent.tags, tag) == 0)
      judge_missing_role(sent.id, tag, told_.at(declared->workload).first_at);
  }
}

void InvariantChecker::judge_missing_role(const ServiceId& id, const std::string& tag,
                                          TimePoint first_told_at) const {
  const auto* held = node_.local.find_service(id);
  if (held == nullptr || held != view().service(id) || !scope_.has_marked(*held) ||
      !is_marked_with_role(*held, tag))
    return;
  const auto* lease = node_.local.find_check(lease_check_id(id));
  const auto* seen_lease = view().check(lease_check_id(id));
  if (lease == nullptr || lease->state.health != Health::passing || seen_lease == nullptr ||
      seen_lease->was_critical)
    return;
  const auto* results = results_of({id, tag});
  if (results != nullptr && results->lapsed_since_grant()) return;
  if (request_->began_at - (results != nullptr ? results->last_at() : first_told_at) >= role_result_lifetime)
    return;
  violated("withdrew " + tag + ", whose probe had not failed, from", id.str());
}

}  // namespace consul_sync::mocks
