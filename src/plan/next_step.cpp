#include "plan/next_step.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/ids.h"
#include "model/marks.h"
#include "plan/check_edits.h"
#include "plan/conflict.h"
#include "plan/diff.h"
#include "plan/external_nodes.h"
#include "plan/health.h"
#include "plan/maintenance.h"
#include "plan/own_checks.h"

namespace consul_sync {
namespace {

Step step_to_register(const Service& wanted, const PlanContext& context, const ServiceHistory& history) {
  if (auto conflict = find_conflict(wanted, context)) return Conflict{wanted, std::move(*conflict)};

  const auto* registered = context.observed.find(wanted.id);
  if (registered == nullptr) {
    Register registration{.service = wanted};
    registration.resets = carry_health(registration.service, context, history);
    return registration;
  }

  // What the process that replaces us has written is not drift.
  if (history.was_written && context.ownership.is_of_later_instance(*registered)) return Nothing{};

  auto difference = diff(wanted, *registered, context);
  const bool is_forced = history.force || marks::lacks_marks_of(*registered, wanted);
  const bool reaping_changes = reaping_differs(wanted, context.observed);
  const bool is_as_wanted = !difference.any() && !is_forced;
  if (is_as_wanted && !reaping_changes) return Nothing{};
  const bool only_roles_change = difference.roles_changed && !difference.declaration_changed &&
                                 !difference.checks_missing && difference.stale_checks.empty() &&
                                 !is_forced && !reaping_changes;
  Update update{.service = wanted,
                .changes = std::move(difference.changes),
                .declaration_changed = difference.declaration_changed,
                .stale_checks = std::move(difference.stale_checks),
                .may_edit_checks = reaping_changes ||
                                   (difference.declaration_changed && !difference.checks_missing &&
                                    !history.only_requests_changed && may_edit_checks(wanted, *registered)),
                .lease_is_missing = difference.checks_missing &&
                                    context.observed.find_check(lease_check_id(wanted.id)) == nullptr,
                .last_write_failed = marks::is_unconfirmed(*registered),
                .only_reaping_changes = is_as_wanted,
                .node = context.observed.node()};
  for (auto* part : with_sidecar(update.service)) {
    const auto* held = context.observed.find(part->id);
    if (held == nullptr || !tags_are_overridable(*part, *held)) continue;
    part->tags = held->tags;
    update.keep_catalog_tags.push_back(part->id);
  }
  update.resets = carry_health(update.service, context, history);
  if (only_roles_change && update.resets.empty() && !history.has_rival)
    leave_out_running_checks(update, context);
  // The agent takes the maintenance check out of the catalog with the token that registered that check.
  const auto* mode = find_maintenance(wanted.id, context.observed);
  if (mode != nullptr && history.registered_with == RegisteredWith::replaced_token)
    update.service.checks.push_back(maintenance_check(wanted.id, mode->notes));
  return update;
}

/// Returns the case twins of the ID that we cannot write again from a declaration of ours.
std::vector<CaseTwin> undeclared_twins_of(const ServiceId& id, const PlanContext& context) {
  std::vector<CaseTwin> twins;
  for (const auto* twin : context.observed.case_twins_of(id)) {
    if (context.is_wanted(twin->id) && context.ownership.owns(*twin)) continue;
    // The catalog gets the twin's checks back only at the agent's next full sync. Until then a critical twin
    // would look healthy, so it is left for that sync.
    const auto checks = context.observed.checks_of(twin->id);
    if (std::ranges::count(checks, Health::critical, &CheckState::health) == 0)
      twins.push_back({*twin, !checks.empty()});
  }
  return twins;
}

Service with_last_token(Service service, const ServiceHistory& history) {
  if (history.last_declared != nullptr && !history.last_declared->token.empty())
    service.token = history.last_declared->token;
  return service;
}

/// Whether another process of our owner has registered the service, and may still be serving it.
bool is_of_another_process(const Service& registered, const PlanContext& context) {
  const auto& ownership = context.ownership;
  if (marks::value_of(registered, marks::instance_key).empty() || ownership.named.contains(registered.id))
    return false;
  const auto* lease = context.observed.find_check(lease_check_id(registered.id));
  // We have no instance mark, so we replace no process that has one.
  if (ownership.known_instances.empty()) return lease != nullptr && lease->health == Health::passing;
  // ACLs can hide an earlier process's services from our first list, and they then look like a later one's.
  // A lapsed lease or a stop shows that their process is not serving them, whichever it was.
  const bool is_served = lease != nullptr
                             ? lease->health != Health::critical
                             : context.observed.find_check(stop_check_id(registered.id)) == nullptr;
  return ownership.is_of_later_instance(registered) && is_served;
}

/// What a registered service needs that nothing declares.
enum class Need { nothing, stop, removal };

Need need_of(const Service& registered, const PlanContext& context, bool has_stopped) {
  if (!context.ownership.owns(registered) || is_of_another_process(registered, context)) return Need::nothing;
  const auto removal = context.ownership.removal(registered);
  if (removal == Removal::never) return Need::nothing;
  if (!stays_in_maintenance(registered, has_stopped || removal == Removal::after_maintenance, context))
    return Need::removal;
  return stop_of(registered, context.observed) ? Need::stop : Need::nothing;
}

Step step_to_remove(const Service& registered, const PlanContext& context, const ServiceHistory& history) {
  const auto need = need_of(registered, context, history.has_stopped);
  if (need == Need::nothing) return Nothing{};
  if (need == Need::stop) return *stop_of(with_last_token(registered, history), context.observed);
  const bool being_evicted = is_being_evicted(registered.id, context.observed);
  auto removal = being_evicted || (!registered.node && !is_addressable(registered.id.str()))
                     ? Action{Evict{with_last_token(registered, history), being_evicted}}
                     : Action{Remove{.service = with_last_token(registered, history),
                                     .registered_with = history.registered_with,
                                     .case_twins = undeclared_twins_of(registered.id, context)}};
  if (const auto* successor = unregistered_successor_of(registered, context))
    return AwaitSuccessor{std::move(removal), successor->id};
  return removal;
}

/// The agent does not list the ID, but the catalog may still hold it.
Step step_to_remove_unlisted(const ServiceId& id, const PlanContext& context, const ServiceHistory& history) {
  // The catalog ignores case and would remove the other service.
  if (!context.observed.case_twins_of(id).empty()) return Nothing{};
  if (const auto* lost = context.lost.find(id); lost != nullptr && context.ownership.owns(*lost)) {
    Action removal =
        Remove{.service = with_last_token(*lost, history),
               .presence = history.was_removed ? Remove::Presence::removed : Remove::Presence::lost};
    // A removal would make us forget the maintenance mode that a successor has yet to take over.
    const auto* successor =
        find_maintenance(id, context.lost) != nullptr ? unregistered_successor_of(*lost, context) : nullptr;
    if (successor != nullptr) return AwaitSuccessor{std::move(removal), successor->id};
    if (!context.ownership.is_of_later_instance(*lost) && is_addressable(id.str())) return removal;
  }
  // A revoked token lists nothing, so the service may still be there. The request is safe, because a token
  // lists every service that it may remove.
  if (history.last_declared != nullptr && !history.last_declared->token.empty())
    return Remove{.service = *history.last_declared, .presence = Remove::Presence::unknown};
  return Nothing{};
}

}  // namespace

Step next_step(const ServiceId& id, const PlanContext& context, const ServiceHistory& history) {
  if (const auto* holder = find_holder(context.desired, id)) {
    // A sidecar is written together with its parent.
    if (holder->service.id != id) return Nothing{};
    const auto unreaped = unreaped_in_maintenance(holder->service, context.observed);
    const auto& wanted = unreaped ? *unreaped : holder->service;
    if (const auto placed = placed_on_foreign_node(wanted, context))
      return step_to_register(*placed, context, history);
    if (wanted.roles.empty()) return step_to_register(wanted, context, history);
    return step_to_register(with_held_roles(wanted, history.roles, context), context, history);
  }
  if (const auto* registered = context.observed.find(id))
    return step_to_remove(*registered, context, history);
  return step_to_remove_unlisted(id, context, history);
}

std::vector<const Service*> successors_of(const Service& leaving, const PlanContext& context) {
  // A sidecar stays for as long as the parent that leaves with it.
  const auto parent_id = parent_of_sidecar(leaving.id);
  const auto* parent =
      parent_id && !context.is_wanted(*parent_id) ? context.observed.find(*parent_id) : nullptr;
  return context.desired_by_endpoint.find(parent != nullptr ? *parent : leaving);
}

const Service* unregistered_successor_of(const Service& leaving, const PlanContext& context) {
  for (const auto* successor : successors_of(leaving, context)) {
    if (context.find_ours(successor->id) == nullptr) return successor;
  }
  return nullptr;
}

std::vector<ServiceId> find_leftovers(const PlanContext& context) {
  std::vector<ServiceId> leftovers;
  for (const auto& [id, registered] : context.observed.services()) {
    if (!context.is_wanted(id) && need_of(registered, context, false) != Need::nothing)
      leftovers.push_back(id);
  }
  return leftovers;
}

bool is_being_evicted(const ServiceId& id, const Observed& observed) {
  // On an ID that every agent can address, the check comes from an interrupted removal, which is repeated.
  if (!may_need_eviction(id)) return false;
  return observed.find_check(eviction_check_id(id)) != nullptr;
}

std::vector<ServiceId> affected_by_removal(const ServiceId& removed, const PlanContext& context) {
  // The ID may have been declared again meanwhile, and the agent may remove a sidecar with its parent.
  std::vector<ServiceId> candidates{removed, sidecar_id(removed)};
  // The catalog drops every service whose ID differs in case alone.
  for (const auto* twin : context.observed.case_twins_of(removed)) candidates.push_back(twin->id);
  std::vector<ServiceId> affected;
  for (const auto& id : candidates) {
    const auto* holder = find_holder(context.desired, id);
    if (holder != nullptr && std::ranges::count(affected, holder->service.id) == 0)
      affected.push_back(holder->service.id);
  }
  return affected;
}

Error explain(const AwaitSuccessor& wait) {
  return {Error::Kind::conflict, fmt::format("{} stays until {}, which replaces it, is registered",
                                             describe(service_of(wait.removal)), printable(wait.successor))};
}

}  // namespace consul_sync
