#include "engine/report_queue.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"
#include "model/ids.h"

namespace consul_sync {

Duration renewal_interval(Duration lease) {
  return std::max<Duration>(lease / 3, std::chrono::milliseconds{10});
}

void ReportQueue::add(TtlReport report, TimePoint due) {
  const auto check = report.check;
  report.serial = ++last_serial_;
  if (!report.is_lease) without_expiry_.insert(check);
  pending_[check].report = std::move(report);
  // If the check is already queued for a retry, a new report does not bring that retry forward.
  resume(check, due);
}

void ReportQueue::keep_lease(const ServiceId& service, Duration lease, TimePoint first) {
  const auto check = lease_check_id(service);
  const auto found = pending_.find(check);
  if (found == pending_.end()) {
    add({check, service, Health::passing, "consul-sync is alive", lease, true}, first);
  } else if (!found->second.failures.last() || !queue_.contains(check)) {
    queue_.bring_forward(check, first);
  }
}

void ReportQueue::resume(const CheckId& check, TimePoint due) {
  if (pending_.contains(check) && !queue_.contains(check)) queue_.put(check, due);
}

void ReportQueue::advance_to(TimePoint now) {
  for (const auto& check : std::exchange(without_expiry_, {}))
    expiries_.put(check, after(now, pending_.at(check).report.ttl));
  while (const auto expired = expiries_.take(now)) {
    // Critical reports never expire.
    if (pending_.at(expired->key).report.health != Health::critical) drop(expired->key);
  }
}

std::optional<TtlReport> ReportQueue::take(TimePoint now) {
  const auto item = queue_.take(now);
  if (!item) return {};
  auto report = pending_.at(item->key).report;
  report.due = item->due;
  report.sent_at = now;
  return report;
}

void ReportQueue::sending(const TtlReport& report) {
  if (report.is_lease) queue_.put(report.check, after(report.sent_at, renewal_interval(report.ttl)));
}

void ReportQueue::sent(const TtlReport& report, TimePoint now) {
  const auto held = pending_.find(report.check);
  if (held == pending_.end()) return;
  held->second.failures.end();
  lapses_.insert_or_assign(report.check, Lapse{after(report.sent_at, report.ttl), after(now, report.ttl)});
  if (!report.is_lease && held->second.report.serial == report.serial) return drop(report.check);
  // The next report may have been put aside while this one was in flight.
  resume(report.check, now);
}

int ReportQueue::failed(const TtlReport& report, Error error, TimePoint now) {
  const auto held = pending_.find(report.check);
  if (held == pending_.end()) return 0;
  auto& pending = held->second;
  pending.failures.add(std::move(error));
  const auto retry_at = now + retry_wait(pending, now);
  report.is_lease ? queue_.bring_forward(report.check, retry_at) : queue_.put(report.check, retry_at);
  return pending.failures.repeats();
}

/// The wait grows with each failure. But it is at most half of the time between now and the end of the
/// check's TTL, or else a second, so that the TTL does not run out while the agent would take the report.
Duration ReportQueue::retry_wait(const Pending& pending, TimePoint now) {
  using namespace std::chrono_literals;
  const auto& report = pending.report;
  const auto lapse = lapses_.try_emplace(report.check, Lapse{now, after(now, report.ttl)}).first->second;
  const auto distance = std::max({lapse.earliest - now, now - lapse.latest, Duration{2s}});
  const Backoff backoff{250ms, std::min<Duration>({renewal_interval(report.ttl), distance / 2, 1min})};
  return backoff.wait(pending.failures.earlier(), jitter_);
}

void ReportQueue::drop(const CheckId& check) {
  queue_.erase(check);
  expiries_.erase(check);
  without_expiry_.erase(check);
  pending_.erase(check);
}

void ReportQueue::drop_obsolete(const std::function<bool(const TtlReport&)>& obsolete, TimePoint now) {
  for (auto next = pending_.begin(); next != pending_.end();) {
    const auto& report = (next++)->second.report;
    if (obsolete(report)) drop(CheckId{report.check});
  }
  std::erase_if(lapses_, [&](const auto& lapse) {
    return lapse.second.latest < now && !pending_.contains(lapse.first);
  });
}

std::optional<TimePoint> ReportQueue::lapse_of(const CheckId& check) const {
  const auto lapse = lapses_.find(check);
  return lapse == lapses_.end() ? std::nullopt : std::optional{lapse->second.latest};
}

std::vector<const TtlReport*> ReportQueue::leases_in_force(TimePoint now) const {
  std::vector<const TtlReport*> leases;
  for (const auto& [check, pending] : pending_) {
    const auto lapse = lapses_.find(check);
    if (pending.report.is_lease && lapse != lapses_.end() && now < lapse->second.earliest)
      leases.push_back(&pending.report);
  }
  return leases;
}

}  // namespace consul_sync
