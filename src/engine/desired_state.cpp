#include "engine/desired_state.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "plan/check_edits.h"

namespace consul_sync {
namespace {

constexpr std::size_t most_remembered_removals = 16384;

Registration dropped_part(const Registration& holder, const Service& part) {
  return {holder.workload,
          {.name = part.name,
           .task = holder.service.task,
           .id = part.id,
           .token = token_for(holder.service, part.id)}};
}

bool same_tokens(const Service& a, const Service& b) {
  return a.token == b.token && (!a.sidecar || !b.sidecar || a.sidecar->token == b.sidecar->token);
}

}  // namespace

Result<DesiredState::Changes> DesiredState::set(Workload workload) {
  // A workload with no ID could never be removed, so its refusal is not recorded.
  if (workload.id.empty()) return fail(Error::Kind::invalid, "a workload needs an ID");
  const auto id = workload.id;
  if (const auto known = workloads_.find(id); known != workloads_.end() && known->second.is_promoted)
    workload.canary = false;
  auto canary = workload.canary ? Boxed{workload} : Boxed<Workload>{};
  auto edit = resolve(std::move(workload), owner_, process_).and_then([&](std::vector<Registration>&& all) {
    return admit(edit_of(id, std::move(all)));
  });
  if (!edit) {
    refusals_.insert_or_assign(id, edit.error());
    return fail(edit.error());
  }
  refusals_.erase(id);
  auto& declared = workloads_[id];
  declared.canary = std::move(canary);
  return apply(std::move(*edit), declared);
}

DesiredState::Changes DesiredState::remove(const WorkloadId& workload) {
  refusals_.erase(workload);
  auto declared = workloads_.extract(workload);
  if (!declared) return {};
  removed_.push_front(std::hash<std::string>{}(workload.str()));
  if (removed_.size() > most_remembered_removals) removed_.pop_back();
  return apply({.outgoing = declared.mapped().ids}, declared.mapped());
}

Result<DesiredState::Changes> DesiredState::promote(const WorkloadId& workload) {
  const auto declared = find_workload(workload);
  if (!declared) return fail(declared.error());
  if (!(*declared)->canary) return Changes{};
  auto promoted = *(*declared)->canary;
  promoted.canary = false;
  auto changes = set(std::move(promoted));
  (*declared)->is_promoted = changes.has_value();
  return changes;
}

Result<> DesiredState::set_maintenance(const WorkloadId& workload, std::optional<std::string> reason) {
  return find_workload(workload).map(
      [&](DeclaredWorkload* declared) { declared->maintenance = std::move(reason); });
}

const std::set<ServiceId>& DesiredState::ids_of(const WorkloadId& workload) const {
  static const std::set<ServiceId> none;
  const auto declared = workloads_.find(workload);
  return declared == workloads_.end() ? none : declared->second.ids;
}

std::vector<const Service*> DesiredState::services_of(const WorkloadId& workload,
                                                      const std::string& task) const {
  std::vector<const Service*> found;
  for (const auto& id : ids_of(workload)) {
    const auto& service = services_.at(id).service;
    if (task.empty() || service.task == task) found.push_back(&service);
  }
  return found;
}

std::optional<DeclaredCheck> DesiredState::find_check(const ServiceId& service, const CheckId& check) const {
  const auto* holder = find_holder(services_, service);
  if (holder == nullptr) return {};
  for (const auto* part : with_sidecar(holder->service)) {
    const auto found = std::ranges::find(part->checks, check, &Check::id);
    if (found != part->checks.end()) return DeclaredCheck{part, &*found};
  }
  return {};
}

std::optional<std::string> DesiredState::maintenance_of(const WorkloadId& workload) const {
  const auto declared = workloads_.find(workload);
  return declared == workloads_.end() ? std::nullopt : declared->second.maintenance;
}

Result<> DesiredState::require_declared(const WorkloadId& workload) const {
  if (workloads_.contains(workload)) return {};
  return fail(Error::Kind::not_found, "no workload " + in_quotes(workload.str()) + " is declared");
}

Result<> DesiredState::require_known(const WorkloadId& workload) const {
  auto declared = require_declared(workload);
  if (declared || std::ranges::find(removed_, std::hash<std::string>{}(workload.str())) != removed_.end())
    return {};
  declared.error().message += "; if an earlier process registered it, set it again first";
  return declared;
}

std::optional<Error> DesiredState::refusal_of(const WorkloadId& workload) const {
  const auto found = refusals_.find(workload);
  return found == refusals_.end() ? std::nullopt : std::optional{found->second};
}

bool DesiredState::is_complete() const {
  return restored_ && std::ranges::all_of(
                          refusals_, [&](const auto& refusal) { return workloads_.contains(refusal.first); });
}

DesiredState::Edit DesiredState::edit_of(const WorkloadId& workload,
                                         std::vector<Registration> registrations) const {
  Edit edit{.outgoing = ids_of(workload)};
  for (auto& registration : registrations) {
    const auto& service = registration.service;
    const auto held = edit.outgoing.find(service.id);
    if (held != edit.outgoing.end() && services_.at(service.id).service == service) {
      edit.outgoing.erase(held);
    } else {
      edit.incoming.push_back(std::move(registration));
    }
  }
  return edit;
}

Result<DesiredState::Edit> DesiredState::admit(Edit edit) const {
  auto list_size = list_size_;
  for (const auto& id : edit.outgoing) list_size.subtract(services_.at(id).service);
  for (const auto& registration : edit.incoming) {
    if (auto free = claims_.check(registration); !free) return fail(free.error());
    // Claims cover chosen IDs. A caller can still copy another workload's hashed ID.
    const auto held = services_.find(registration.service.id);
    if (held != services_.end() && held->second.workload != registration.workload) {
      return fail(invalid(registration.service, fmt::format("service {} is also declared by workload {}",
                                                            describe(registration.service),
                                                            in_quotes(held->second.workload.str()))));
    }
    list_size.add(registration.service);
  }
  if (auto fits = check_list_growth(list_size_, list_size); !fits) return fail(fits.error());
  return edit;
}

Result<DesiredState::DeclaredWorkload*> DesiredState::find_workload(const WorkloadId& workload) {
  return require_declared(workload).map([&] { return &workloads_.at(workload); });
}

DesiredState::Changes DesiredState::apply(Edit edit, DeclaredWorkload& workload) {
  Changes changes;
  for (const auto& id : edit.outgoing) workload.ids.erase(id);
  for (const auto& registration : edit.incoming) workload.ids.insert(registration.service.id);
  for (const auto& id : edit.outgoing) {
    const auto held = services_.find(id);
    unindex(held->second);
    if (workload.ids.contains(id)) continue;
    for (const auto* part : with_sidecar(held->second.service))
      changes.dropped.push_back(dropped_part(held->second, *part));
    services_.erase(held);
  }
  for (auto& registration : edit.incoming) index(store(std::move(registration), changes));
  // The same edit may have declared a dropped sidecar as a service of its own.
  std::erase_if(changes.dropped,
                [&](const Registration& gone) { return services_.contains(gone.service.id); });
  return changes;
}

const Registration& DesiredState::store(Registration registration, Changes& changes) {
  const auto& service = registration.service;
  const auto [slot, is_new] = services_.try_emplace(service.id);
  auto& held = slot->second;
  // A service that has only moved within its file needs no write.
  held.service.origin = service.origin;
  if (!is_new && held.service == service) return held;
  if (held.service.sidecar && !service.sidecar)
    changes.dropped.push_back(dropped_part(held, *held.service.sidecar));
  changes.declared.push_back({service.id, is_new, !is_new && !same_tokens(held.service, service),
                              !is_new && differ_only_in_requests(held.service, service)});
  held = std::move(registration);
  return held;
}

void DesiredState::index(const Registration& registration) {
  claims_.add(registration);
  by_endpoint_.add(registration.service);
  list_size_.add(registration.service);
}

void DesiredState::unindex(const Registration& registration) {
  claims_.remove(registration);
  by_endpoint_.remove(registration.service);
  list_size_.subtract(registration.service);
}

}  // namespace consul_sync
