#include "engine/heartbeats.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "engine/events.h"
#include "model/body.h"
#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync {

Result<> Heartbeats::report(const WorkloadId& workload, const std::string& check, Health health,
                            std::string output, TimePoint now) {
  // Far more than the agent keeps, and far less than the largest body it takes.
  constexpr std::size_t longest_output = 65536;
  output.resize(std::min(output.size(), longest_output));
  bool found = false;
  for (const auto& id : books_.ledger.ids_of(workload)) {
    const auto& entry = *books_.ledger.find(id);
    if (entry.leaving) continue;
    for (const auto* part : with_sidecar(entry.service)) {
      for (const auto& declared : part->checks) {
        const auto ttl = ttl_of(declared);
        if (!ttl || (declared.name != check && declared.id.str() != check) ||
            declared.id == lease_check_id(part->id))
          continue;
        books_.reports.add({declared.id, part->id, health, output, *ttl}, now);
        found = true;
      }
    }
  }
  if (found) return {};
  return fail(Error::Kind::not_found, fmt::format("workload {} declares no TTL check {}",
                                                  in_quotes(workload.str()), in_quotes(check)));
}

std::optional<Reconciler::Request> Heartbeats::next(TimePoint now) {
  if (books_.passes.is_unreachable()) return {};
  while (const auto* report = books_.reports.take(now)) {
    const auto* entry = books_.subject_of(*report);
    if (entry == nullptr) {
      books_.reports.drop(CheckId{report->check});
      continue;
    }
    const auto* service = books_.mirror.observed().find(report->service);
    const auto* check = books_.mirror.observed().find_check(report->check);
    const bool ours = service != nullptr && check != nullptr && check->service == service->id &&
                      books_.ownership.owns(*service) && marks::is_marked(*check);
    if (!ours || (!check->type.empty() && check->type != "ttl")) continue;
    return [this, said = *report, token = entry->service.token](Agent& agent) -> Reconciler::Completion {
      return [this, said, result = agent.update_ttl(said.check, said.health, said.output, token)](
                 TimePoint then) { complete(said, result, then); };
    };
  }
  return {};
}

TimePoint Heartbeats::next_due() const {
  return books_.passes.is_unreachable() ? TimePoint::max() : books_.reports.next_due();
}

void Heartbeats::complete(const TtlReports::Report& report, const Result<>& result, TimePoint now) {
  const auto* entry = books_.subject_of(report);
  if (result) {
    books_.passes.write_succeeded();
    books_.reports.sent(report, now);
    const bool changed = books_.mirror.observed().find_check(report.check)->health != report.health;
    books_.mirror.set_health(report.check, report.health, report.output);
    if (changed && entry != nullptr) {
      books_.outbox.push_back(
          events::health_changed(*entry, *books_.mirror.observed().find_check(report.check)));
    }
    return;
  }
  const auto* failures = books_.reports.failed(report, result.error(), now);
  if (books_.passes.blames_agent(report.service, result.error()))
    return books_.fail_agent(result.error(), now);
  // Most often the agent has lost the check. The pass repairs that, and there is no more to say.
  books_.passes.hint();
  if (entry == nullptr || failures == nullptr || failures->repeats() == 0) return;
  const auto error = explain_write(report.is_lease ? "renew the lease of" : "update a TTL check of",
                                   entry->service, result.error());
  books_.outbox.push_back(events::about(*entry, Event::Kind::failed, error.message, failures->repeats() - 1));
}

}  // namespace consul_sync
