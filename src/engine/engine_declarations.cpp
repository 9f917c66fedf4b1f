// The part of the engine that takes declarations from the caller.

#include <algorithm>
#include <utility>

#include "engine/engine.h"
#include "engine/events.h"

namespace consul_sync {

Result<> Engine::set(Workload workload) {
  const auto id = workload.id;
  const bool was_complete = desired_.is_complete();
  auto changes = desired_.set(std::move(workload));
  if (!changes) {
    events_.push_back({.kind = Event::Kind::failed, .workload = id, .message = changes.error().message});
    return fail(changes.error());
  }
  draining_.erase(id);
  apply_changes(std::move(*changes), was_complete);
  return {};
}

void Engine::remove(const WorkloadId& workload) {
  const bool was_complete = desired_.is_complete();
  apply_changes(desired_.remove(workload), was_complete);
}

void Engine::remove_now(const WorkloadId& workload) {
  // Nobody would be left to end a maintenance mode that the caller itself has asked for.
  const bool may_stay_in_maintenance = !desired_.maintenance_of(workload);
  for (const auto* service : desired_.services_of(workload, {})) reporter_.drop_reports_on(*service);
  remove(workload);
  for (const auto& id : records_.leaving_of(workload)) {
    records_.at(id).stopped_serving(may_stay_in_maintenance);
    schedule(id, now_);
  }
}

Result<> Engine::begin_drain(const WorkloadId& workload) {
  remove_now(workload);
  return desired_.require_known(workload).map([&] { draining_.insert(workload); });
}

Result<> Engine::restarted(const WorkloadId& workload, const std::string& task) {
  for (const auto* service : desired_.services_of(workload, task)) {
    const auto& id = service->id;
    reporter_.drop_reports_on(*service);
    restarts_.forget(id);
    records_.at(id).task_restarted(freshness_.lists_begun());
    schedule(id, now_);
  }
  return desired_.require_declared(workload);
}

Result<> Engine::promote(const WorkloadId& workload) {
  const bool was_complete = desired_.is_complete();
  return desired_.promote(workload).map(
      [&](DesiredState::Changes&& changes) { apply_changes(std::move(changes), was_complete); });
}

void Engine::restored() {
  desired_.restored();
  collect_leftovers(now_);
}

void Engine::remind_of_restored() {
  if (desired_.was_restored() || std::exchange(has_reminded_of_restored_, true)) return;
  std::vector<const Service*> undeclared;
  for (const auto& [id, service] : cache_.observed().services()) {
    if (ownership_.owns(service) && !context_.is_wanted(id) && records_.find(id) == nullptr)
      undeclared.push_back(&service);
  }
  if (!undeclared.empty())
    events_.push_back(events::not_restored(*undeclared.front(), undeclared.size() - 1));
}

void Engine::reserve_sources(std::set<std::string> sources) {
  const auto before = std::exchange(ownership_.reserved_sources, std::move(sources));
  // Only a list ends a conflict.
  if (!std::ranges::includes(ownership_.reserved_sources, before)) lists_.request(Urgency::soon);
}

void Engine::hold_removals(Duration duration) { queue_.hold_removals(duration); }

Result<> Engine::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return change_maintenance(workload, {std::move(reason)});
}

Result<> Engine::disable_maintenance(const WorkloadId& workload) { return change_maintenance(workload, {}); }

void Engine::token_changed() {
  removals_.token_changed();
  // Even a service with a token of its own may have been written with the old one, as by an `apply`.
  for (auto& [id, record] : records_) {
    record.token_replaced();
    schedule(id, now_);
  }
  // The new token may see more than the old one did.
  lists_.request(Urgency::before_writes);
}

void Engine::apply_changes(DesiredState::Changes changes, bool was_complete) {
  if (takeover_.inputs_changed(changes, was_complete)) lists_.request(Urgency::soon);
  if (!changes.declared.empty() || !changes.dropped.empty()) {
    queue_.declarations_changed(freshness_.listed_at());
    queue_.stop_awaiting_requests(now_);
  }
  for (auto& dropped : changes.dropped) {
    const auto id = dropped.service.id;
    records_.drop(std::move(dropped), freshness_.lists_begun(), now_);
    restarts_.forget(id);
    reaps_.forget(id);
    roles_.forget(id);
    schedule(id, now_);
  }
  for (const auto& [id, is_new, token_changed, only_requests_changed] : changes.declared) {
    const auto& [workload, service] = desired_.services().at(id);
    auto& record = records_.declare(service, freshness_.lists_begun(), only_requests_changed);
    removals_.declared(id);
    roles_.declared(service);
    opinion_.declared(service);
    if (token_changed) record.token_replaced();
    if (auto reason = is_new ? desired_.maintenance_of(workload) : std::nullopt)
      record.maintenance_requested({std::move(reason)}, freshness_.lists_begun());
    schedule(id, now_);
  }
  // This change may have settled the last workload that had only ever been refused.
  if (!was_complete) collect_leftovers(now_);
}

Result<> Engine::change_maintenance(const WorkloadId& workload, const MaintenanceChange& change) {
  return desired_.set_maintenance(workload, change.reason).map([&] {
    for (const auto& id : desired_.ids_of(workload)) {
      records_.at(id).maintenance_requested(change, freshness_.lists_begun());
      schedule(id, now_);
    }
  });
}

}  // namespace consul_sync
