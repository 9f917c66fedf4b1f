#pragma once

#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "engine/service_record.h"

namespace consul_sync {

/// The records of all services that are declared or leaving.
class ServiceRecords {
 public:
  ServiceRecord& declare(const Service& service, ListNumber lists_begun, bool only_requests_changed);
  ServiceRecord& drop(Registration last_declared, ListNumber lists_begun, TimePoint now);
  /// Deletes the record of a leaving service that is gone.
  void forget(const ServiceId& id);
  /// Call this first if we have not removed the service: the list may have hidden it, or another process may
  /// hold it. If it has stopped, it then still counts as stopped when it turns up as a leftover.
  void remember_stop(const ServiceId& id);

  [[nodiscard]] ServiceRecord& at(const ServiceId& id) { return records_.at(id); }
  [[nodiscard]] const ServiceRecord& at(const ServiceId& id) const { return records_.at(id); }
  [[nodiscard]] const ServiceRecord* find(const ServiceId& id) const;

  /// Returns up to `most` of the workload's leaving services, in order of ID.
  [[nodiscard]] std::vector<ServiceId> leaving_of(const WorkloadId& workload,
                                                  std::size_t most = SIZE_MAX) const;

  [[nodiscard]] auto begin() { return records_.begin(); }
  [[nodiscard]] auto end() { return records_.end(); }
  [[nodiscard]] auto begin() const { return records_.begin(); }
  [[nodiscard]] auto end() const { return records_.end(); }

 private:
  void unindex(const ServiceId& id, const ServiceRecord& record);

  std::map<ServiceId, ServiceRecord> records_;
  std::set<std::pair<WorkloadId, ServiceId>> leaving_;
  std::deque<ServiceId> stopped_;  // The latest stop is first.
};

}  // namespace consul_sync
