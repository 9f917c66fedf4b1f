#include "plan/fresh_list.h"

#include <algorithm>

#include "model/ids.h"
#include "plan/health.h"
#include "plan/maintenance.h"

namespace consul_sync {
namespace {

/// Whether the write takes a chosen ID, which someone else may have registered since the last list.
bool takes_chosen_id(const Service& service, const PlanContext& context) {
  return std::ranges::any_of(with_sidecar(service), [&](const Service* part) {
    if (!is_hashed(service.id) && context.find_ours(part->id) == nullptr) return true;
    return std::ranges::any_of(part->checks, [&](const Check& check) {
      const auto* held = context.observed.find_check(check.id);
      return !is_hashed(check.id) && (held == nullptr || held->service != part->id);
    });
  });
}

bool carries_health_over(const Action& action, const PlanContext& context) {
  const auto* update = std::get_if<Update>(&action);
  if (update != nullptr && (!update->stale_checks.empty() || !update->resets.empty())) return true;
  const auto& service = service_of(action);
  // The agent may have lost a service that is in maintenance since the last list. This write would then
  // register it out of maintenance mode.
  return find_maintenance(service.id, context.observed) != nullptr ||
         !predecessors_of(service, context).empty();
}

}  // namespace

bool needs_fresh_list(const ServiceId& id, const Step& step, const PlanContext& context, bool has_stopped) {
  const auto* action = std::get_if<Action>(&step);
  if (!context.desired.contains(id)) {
    // The agent may have the service after all: the list may have overlapped its registration, or been read
    // while the agent could not look the token up.
    const auto* removal = std::get_if<Remove>(action);
    if (removal != nullptr && removal->presence != Remove::Presence::listed) return true;
    // An operator may have just put the service into maintenance mode.
    if (has_stopped || context.ownership.keep_maintenance) return true;
    // A removal ends the mode for good, and another process may have stopped the service in it.
    if (find_maintenance(id, context.observed) != nullptr) return true;
    // Anyone may have taken over a chosen ID, and a later instance may have taken over any ID.
    return !is_hashed(parent_of_sidecar(id).value_or(id)) || !context.ownership.known_instances.empty();
  }
  if (action == nullptr) return false;
  return std::holds_alternative<Conflict>(*action) || takes_chosen_id(service_of(*action), context) ||
         carries_health_over(*action, context);
}

}  // namespace consul_sync
