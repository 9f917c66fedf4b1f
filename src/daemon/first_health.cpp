#include "daemon/first_health.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "base/duration.h"
#include "model/describe.h"
#include "model/ids.h"

namespace consul_sync::daemon {
namespace {

// A program that is starting may fail its first probes.
constexpr Duration shortest_pause = std::chrono::seconds{4};
constexpr Duration time_for_a_resync = std::chrono::seconds{1};
// This covers the default timeout of every kind of probe.
constexpr Duration time_for_a_probe = std::chrono::seconds{30};

}  // namespace

FirstHealthLog::Waits FirstHealthLog::waits_of(const Workload& workload) {
  Waits waits;
  for (const auto& service : workload.services) {
    for (const auto& check : service.checks) {
      const auto* ttl = std::get_if<TtlProbe>(&check.probe);
      const auto wait = ttl != nullptr ? ttl->ttl : check.interval;
      waits = {std::min(waits.shortest, wait), std::max(waits.longest, wait)};
    }
  }
  return waits;
}

void FirstHealthLog::declared(const WorkloadId& workload, Waits waits, TimePoint now) {
  if (waits.shortest == Duration::max()) return forget(workload);
  auto& watched = watched_[workload];
  watched.pause = std::max(waits.shortest, shortest_pause);
  watched.silence_ends_at = after(now + time_for_a_probe, waits.longest);
  watched.has_resynced = false;
  looks_.put(workload, after(now, watched.pause));
}

void FirstHealthLog::forget(const WorkloadId& workload) {
  watched_.erase(workload);
  looks_.erase(workload);
}

void FirstHealthLog::health_changed(const WorkloadId& workload, const CheckId& check) {
  if (const auto found = watched_.find(workload); found != watched_.end())
    found->second.settled.insert(check);
}

void FirstHealthLog::advance(TimePoint now) {
  while (const auto due = looks_.take(now)) look_at(due->key, now);
}

void FirstHealthLog::look_at(const WorkloadId& workload, TimePoint now) {
  auto& watched = watched_.at(workload);
  const auto settled_before = std::exchange(watched.settled, {});
  bool any_unwritten = false;
  bool any_waiting = false;
  for (const auto& service : registrar_.status(workload)) {
    if (service.leaving) continue;
    any_unwritten |= service.state != SyncState::synced;
    for (const auto& check : service.checks) {
      const bool is_failing =
          check.health == Health::critical && check.id != maintenance_check_id(service.id);
      if (is_failing && !settled_before.contains(check.id)) {
        if (!watched.has_resynced || (check.output.empty() && now < watched.silence_ends_at)) {
          any_waiting = true;
          continue;
        }
        log_failure(service, check);
      }
      watched.settled.insert(check.id);
    }
  }

  watched.has_resynced = any_waiting && !watched.has_resynced && !registrar_.agent_error();
  if (watched.has_resynced) {
    registrar_.resync();
    looks_.put(workload, now + time_for_a_resync);
  } else if (any_waiting || any_unwritten) {
    looks_.put(workload, after(now, watched.pause));
    if (!any_unwritten && now < watched.silence_ends_at)
      watched.pause += std::min(watched.pause, Duration::max() - watched.pause);
  }
}

void FirstHealthLog::log_failure(const ServiceStatus& service, const CheckState& check) const {
  log_(LogLevel::warning,
       fmt::format("{} gets no traffic, because its check {} has never passed in this run{}",
                   describe(Service{.name = service.name, .id = service.id}), describe(check),
                   check.output.empty() ? ", and has given no output" : output_excerpt(check.output)));
}

}  // namespace consul_sync::daemon
