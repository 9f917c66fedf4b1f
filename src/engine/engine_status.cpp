// The part of the engine that answers questions about its state.

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "engine/engine.h"
#include "model/describe.h"
#include "model/ids.h"

namespace consul_sync {

std::vector<ServiceStatus> Engine::status() const {
  return transformed(records_, [this](const auto& entry) { return status_of(entry.first); });
}

std::vector<ServiceStatus> Engine::status(const WorkloadId& workload) const {
  std::vector<ServiceStatus> statuses;
  for (const auto& id : desired_.ids_of(workload)) statuses.push_back(status_of(id));
  for (const auto& id : records_.leaving_of(workload)) statuses.push_back(status_of(id));
  std::ranges::sort(statuses, {}, &ServiceStatus::id);
  return statuses;
}

std::vector<Service> Engine::services(const WorkloadId& workload) const {
  return transformed(desired_.ids_of(workload),
                     [this](const ServiceId& id) { return subject_of(id).service; });
}

std::optional<Error> Engine::agent_error() const { return target_health_.failures().last(); }

Result<> Engine::synced(const WorkloadId& workload) const {
  if (auto refusal = desired_.refusal_of(workload)) return fail(std::move(*refusal));
  const auto not_yet = [&](const ServiceId& id, std::string_view state) {
    const auto& obstacle = obstacle_of(records_.at(id));
    return fail(Error{Error::Kind::timed_out,
                      fmt::format("{} is not {} yet{}", describe(subject_of(id).service), state,
                                  obstacle ? ": " + obstacle->message : ""),
                      obstacle ? obstacle->remedy : Remedy::none});
  };
  // Services are written in order of ID, so an unfinished one is found soonest from the back.
  for (const auto& id : std::views::reverse(desired_.ids_of(workload))) {
    if (!records_.at(id).is_synced()) return not_yet(id, "synced");
  }
  if (const auto leaving = records_.leaving_of(workload, 1); !leaving.empty())
    return not_yet(leaving.front(), "removed");
  return desired_.require_known(workload);
}

NodeName Engine::node() const { return cache_.observed().node(); }

ServiceStatus Engine::status_of(const ServiceId& id) const {
  const auto& record = records_.at(id);
  const auto& [workload, service] = subject_of(id);
  ServiceStatus status{
      .workload = workload,
      .id = id,
      .name = service.name,
      .state = SyncState::synced,
      .leaving = record.is_leaving(),
      .node_in_maintenance = cache_.observed().find_check(node_maintenance_check_id()) != nullptr,
      .task = service.task};
  if (freshness_.has_list()) status.read_at = freshness_.listed_at();
  if (!record.is_synced()) {
    status.error = obstacle_of(record);
    status.state = status.error ? SyncState::failing : SyncState::pending;
  }
  status.roles = roles_.status(id, context_.find_ours(id), now_);
  if (context_.find_ours(id) == nullptr) return status;
  const auto checks = cache_.observed().checks_of(id);
  status.checks.assign(checks.begin(), checks.end());
  std::ranges::sort(status.checks, {}, &CheckState::id);
  status.health = Health::passing;
  for (const auto& check : checks) status.health = std::max(status.health, check.health);
  return status;
}

const std::optional<Error>& Engine::obstacle_of(const ServiceRecord& record) const {
  return target_health_.is_failing() ? target_health_.failures().last() : record.failures().last();
}

}  // namespace consul_sync
