#include "engine/service_records.h"

#include "base/collections.h"
#include "model/ids.h"

namespace consul_sync {

ServiceRecord& ServiceRecords::declare(const Service& service, ListNumber lists_begun,
                                       bool only_requests_changed) {
  auto& record = records_[service.id];
  unindex(service.id, record);
  record.declared(service, lists_begun, only_requests_changed);
  return record;
}

ServiceRecord& ServiceRecords::drop(Registration last_declared, ListNumber lists_begun, TimePoint now) {
  const auto id = last_declared.service.id;
  const auto [slot, is_new] = records_.try_emplace(id);
  auto& record = slot->second;
  // A leftover has no workload, and was not registered by this process.
  const bool is_leftover = last_declared.workload.empty();
  const auto parent_id = is_new && !is_leftover ? parent_of_sidecar(id) : std::nullopt;
  if (const auto* parent = parent_id ? find(*parent_id) : nullptr) record.was_registered_with(*parent);
  unindex(id, record);
  leaving_.emplace(last_declared.workload, id);
  record.dropped(std::move(last_declared), lists_begun, now);
  if (std::erase(stopped_, id) > 0 && is_leftover) record.stopped_serving(true);
  return record;
}

void ServiceRecords::forget(const ServiceId& id) {
  if (const auto entry = records_.extract(id)) unindex(entry.key(), entry.mapped());
}

void ServiceRecords::remember_stop(const ServiceId& id) {
  constexpr std::size_t most_remembered = 1024;
  if (at(id).has_stopped()) stopped_.push_front(id);
  if (stopped_.size() > most_remembered) stopped_.pop_back();
}

const ServiceRecord* ServiceRecords::find(const ServiceId& id) const { return find_in(records_, id); }

std::vector<ServiceId> ServiceRecords::leaving_of(const WorkloadId& workload, std::size_t most) const {
  std::vector<ServiceId> ids;
  for (auto at = leaving_.lower_bound({workload, {}});
       at != leaving_.end() && at->first == workload && ids.size() < most; ++at)
    ids.push_back(at->second);
  return ids;
}

void ServiceRecords::unindex(const ServiceId& id, const ServiceRecord& record) {
  if (record.is_leaving()) leaving_.erase({record.last_declared().workload, id});
}

}  // namespace consul_sync
