#include "plan/maintenance.h"

#include <algorithm>

#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync {
namespace {

bool has_stop_check(const ServiceId& id, const Observed& observed) {
  return observed.find_check(stop_check_id(id)) != nullptr;
}

bool has_lease(const Service& declared) { return !marks::value_of(declared, marks::lease_key).empty(); }

/// Whether the file or container that declared the service is still there, and so has dropped the service.
bool its_source_is_declared(const Service& registered, const Desired& desired) {
  const auto source = marks::value_of(registered, marks::input_key);
  return !source.empty() && std::ranges::any_of(desired, [&](const auto& entry) {
    return marks::value_of(entry.second.service, marks::input_key) == source;
  });
}

}  // namespace

const CheckState* find_maintenance(const ServiceId& id, const Observed& observed) {
  return observed.checks_of(id).empty() ? nullptr : observed.find_check(maintenance_check_id(id));
}

bool has_stopped_in_maintenance(const ServiceId& id, const Observed& observed) {
  if (find_maintenance(id, observed) == nullptr) return false;
  const auto* lease = observed.find_check(lease_check_id(id));
  return has_stop_check(id, observed) || (lease != nullptr && lease->health == Health::critical &&
                                          lease->notes.ends_with(marks::unreaped_note));
}

bool stays_in_maintenance(const Service& registered, bool has_stopped, const PlanContext& context) {
  const auto& id = registered.id;
  if (registered.node || find_maintenance(id, context.observed) == nullptr ||
      context.ownership.named.contains(id))
    return false;
  // A successor takes the mode over.
  return (has_stopped || has_stop_check(id, context.observed)) &&
         context.desired_by_endpoint.find(registered).empty() &&
         !its_source_is_declared(registered, context.desired);
}

std::optional<Stop> stop_of(const Service& registered, const Observed& observed) {
  std::vector<CheckId> running;
  for (const auto& check : observed.checks_of(registered.id)) {
    if (marks::is_marked(check) && check.id != stop_check_id(registered.id) &&
        check.id != maintenance_check_id(registered.id))
      running.push_back(check.id);
  }
  if (running.empty() && has_stop_check(registered.id, observed)) return {};
  return Stop{registered, std::move(running)};
}

std::optional<Service> unreaped_in_maintenance(const Service& declared, const Observed& observed) {
  if (!has_lease(declared) || find_maintenance(declared.id, observed) == nullptr) return {};
  auto service = declared;
  for (auto& check : service.checks) {
    check.deregister_critical_after = {};
    if (check.id == lease_check_id(service.id)) check.notes.append(" ").append(marks::unreaped_note);
  }
  return service;
}

bool reaping_differs(const Service& wanted, const Observed& observed) {
  if (!has_lease(wanted)) return false;
  const auto lease = std::ranges::find(wanted.checks, lease_check_id(wanted.id), &Check::id);
  const auto* registered = lease != wanted.checks.end() ? observed.find_check(lease->id) : nullptr;
  return registered != nullptr &&
         registered->notes.ends_with(marks::unreaped_note) != lease->notes.ends_with(marks::unreaped_note);
}

}  // namespace consul_sync
