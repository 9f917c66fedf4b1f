#include "engine/statuses.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"

namespace consul_sync {
namespace {

const std::optional<Error>& obstacle_of(const Entry& entry, const Books& books) {
  const auto& agent_error = books.passes.failures().last();
  return agent_error ? agent_error : entry.failures.last();
}

}  // namespace

ServiceStatus status_of(const Entry& entry, const Books& books) {
  ServiceStatus status{.workload = entry.workload,
                       .id = entry.service.id,
                       .name = entry.service.name,
                       .state = SyncState::synced,
                       .leaving = entry.leaving};
  if (!entry.is_synced()) {
    status.error = obstacle_of(entry, books);
    status.state = status.error ? SyncState::failing : SyncState::pending;
  }
  const auto& observed = books.mirror.observed();
  const auto* registered = observed.find(status.id);
  if (registered == nullptr || !books.ownership.owns(*registered)) return status;
  const auto checks = observed.checks_of(status.id);
  status.checks.assign(checks.begin(), checks.end());
  std::ranges::sort(status.checks, {}, &CheckState::id);
  status.health = Health::passing;
  for (const auto& check : checks) status.health = std::max(status.health, check.health);
  return status;
}

Result<> is_synced(const WorkloadId& workload, const Books& books) {
  if (auto refusal = books.ledger.refusal_of(workload)) return fail(std::move(*refusal));
  // Services are written in order of ID, so from the back an unfinished one is soon found.
  for (const auto& id : std::views::reverse(books.ledger.ids_of(workload))) {
    const auto& entry = books.ledger.entries().at(id);
    if (entry.is_synced()) continue;
    const auto& obstacle = obstacle_of(entry, books);
    return fail(Error::Kind::timed_out,
                fmt::format("{} is not {} yet{}", describe(entry.service),
                            entry.leaving ? "removed" : "synced", obstacle ? ": " + obstacle->message : ""));
  }
  return {};
}

}  // namespace consul_sync
