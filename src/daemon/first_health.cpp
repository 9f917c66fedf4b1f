#include "daemon/first_health.h"

#include <fmt/format.h>

#include "model/describe.h"
#include "model/ids.h"

namespace consul_sync::daemon {

// The agent does not announce a check's first output, so a look at a waiting check has two steps: a resync,
// and then a review of what it listed.
void FirstHealthLog::advance(TimePoint now) {
  if (now < due_) return;
  auto earlier = std::exchange(checks_, {});
  bool any_unwritten = false;
  bool any_waiting = false;
  for (const auto& service : registrar_.status()) {
    if (service.leaving) continue;
    any_unwritten |= service.state != SyncState::synced;
    for (const auto& check : service.checks) {
      if (check.id == maintenance_check_id(service.id)) continue;
      const auto known = earlier.find(check.id);
      auto& since = checks_[check.id] = known != earlier.end() ? known->second : now;
      review(service, check, since, now);
      any_waiting |= since.has_value();
    }
  }
  has_resynced_ = any_waiting && !has_resynced_ && !registrar_.agent_error();
  if (has_resynced_) {
    registrar_.resync();
    due_ = now + resync_time;
  } else {
    due_ = any_waiting || any_unwritten ? now + grace : TimePoint::max();
  }
}

void FirstHealthLog::review(const ServiceStatus& service, const CheckState& check, WaitingSince& since,
                            TimePoint now) const {
  if (check.health != Health::critical) since.reset();
  if (!since || !has_resynced_ || (check.output.empty() && now - *since < longest_silence)) return;
  since.reset();
  log_(LogLevel::warning,
       fmt::format("{} gets no traffic, because its check {} has never passed in this run{}",
                   describe(Service{.name = service.name, .id = service.id}), describe(check),
                   check.output.empty() ? ", and has given no output" : output_excerpt(check.output)));
}

}  // namespace consul_sync::daemon
