#include "engine/heartbeats.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"
#include "model/ids.h"

namespace consul_sync {

Duration Heartbeats::renewal_interval(Duration lease) {
  return std::max<Duration>(lease / 3, std::chrono::milliseconds{10});
}

void Heartbeats::add(TtlReport report, TimePoint due) {
  const auto check = report.check;
  report.serial = ++last_serial_;
  if (!report.is_lease) without_expiry_.insert(check);
  pending_[check].report = std::move(report);
  // If the check is already queued for a retry, a new report does not bring that retry forward.
  resume(check, due);
}

void Heartbeats::keep_lease(const ServiceId& service, Duration lease, TimePoint first) {
  const auto check = lease_check_id(service);
  const auto found = pending_.find(check);
  if (found == pending_.end()) {
    add({check, service, Health::passing, "consul-sync is alive", lease, true}, first);
  } else if (!found->second.failures.last() || !queue_.contains(check)) {
    queue_.bring_forward(check, first);
  }
}

void Heartbeats::resume(const CheckId& check, TimePoint due) {
  if (pending_.contains(check) && !queue_.contains(check)) queue_.put(check, due);
}

void Heartbeats::advance_to(TimePoint now) {
  for (const auto& check : std::exchange(without_expiry_, {}))
    expiries_.put(check, after(now, pending_.at(check).report.ttl));
  while (const auto expired = expiries_.take(now)) {
    // Critical reports never expire.
    if (pending_.at(expired->key).report.health != Health::critical) drop(expired->key);
  }
}

std::optional<TtlReport> Heartbeats::take(TimePoint now) {
  const auto item = queue_.take(now);
  if (!item) return {};
  auto report = pending_.at(item->key).report;
  report.due = item->due;
  return report;
}

void Heartbeats::sending(const TtlReport& report, TimePoint now) {
  if (report.is_lease) queue_.put(report.check, after(now, renewal_interval(report.ttl)));
}

void Heartbeats::sent(const TtlReport& report, TimePoint now) {
  const auto held = pending_.find(report.check);
  if (held == pending_.end()) return;
  held->second.failures.end();
  if (!report.is_lease && held->second.report.serial == report.serial) return drop(report.check);
  // The next report may have been put aside while this one was in flight.
  resume(report.check, now);
}

const FailureHistory* Heartbeats::failed(const TtlReport& report, Error error, TimePoint now) {
  const auto held = pending_.find(report.check);
  if (held == pending_.end()) return nullptr;
  auto& failures = held->second.failures;
  failures.add(std::move(error));
  const Backoff backoff{std::chrono::milliseconds{250},
                        std::min<Duration>(renewal_interval(report.ttl), std::chrono::minutes{1})};
  const auto retry_at = now + backoff.wait(failures.earlier(), jitter_);
  report.is_lease ? queue_.bring_forward(report.check, retry_at) : queue_.put(report.check, retry_at);
  return &failures;
}

void Heartbeats::drop(const CheckId& check) {
  queue_.erase(check);
  expiries_.erase(check);
  without_expiry_.erase(check);
  pending_.erase(check);
}

void Heartbeats::drop_if(const std::function<bool(const TtlReport&)>& obsolete) {
  for (auto next = pending_.begin(); next != pending_.end();) {
    const auto& report = (next++)->second.report;
    if (obsolete(report)) drop(CheckId{report.check});
  }
}

}  // namespace consul_sync
