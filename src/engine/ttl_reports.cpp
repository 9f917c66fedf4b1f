#include "engine/ttl_reports.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"
#include "model/ids.h"

namespace consul_sync {

void TtlReports::add(Report report, TimePoint due) {
  const auto check = report.check;
  auto& slot = reports_[check];
  report.serial = ++serials_;
  report.failures = std::move(slot.failures);
  slot = std::move(report);
  if (!slot.is_lease) undated_.insert(check);
  // A failing report keeps its wait, however often the application speaks.
  if (!queue_.contains(check)) queue_.put(check, due);
}

void TtlReports::keep_lease(const ServiceId& service, Duration lease, TimePoint first) {
  const auto check = lease_check_id(service);
  const auto found = reports_.find(check);
  if (found == reports_.end()) {
    add({check, service, Health::passing, "consul-sync is alive", lease, true}, first);
  } else if (!found->second.failures.last() || !queue_.contains(check)) {
    queue_.bring_forward(check, first);
  }
}

void TtlReports::resume(const CheckId& check, TimePoint now) {
  if (reports_.contains(check) && !queue_.contains(check)) queue_.put(check, now);
}

void TtlReports::tick(TimePoint now) {
  for (const auto& check : std::exchange(undated_, {}))
    expiries_.put(check, after(now, reports_.at(check).ttl));
  while (const auto expired = expiries_.take(now)) {
    // Bad news keeps.
    if (reports_.at(expired->key).health != Health::critical) drop(expired->key);
  }
}

const TtlReports::Report* TtlReports::take(TimePoint now) {
  const auto item = queue_.take(now);
  return item ? &reports_.at(item->key) : nullptr;
}

void TtlReports::sent(const Report& report, TimePoint now) {
  const auto held = reports_.find(report.check);
  if (held == reports_.end()) return;
  held->second.failures.end();
  if (report.is_lease) {
    queue_.put(report.check, after(now, beat_interval(report.ttl)));
  } else if (held->second.serial == report.serial) {
    drop(report.check);
  }
}

const FailureHistory* TtlReports::failed(const Report& report, Error error, TimePoint now) {
  const auto held = reports_.find(report.check);
  if (held == reports_.end()) return nullptr;
  auto& failures = held->second.failures;
  failures.add(std::move(error));
  const Backoff backoff{std::chrono::milliseconds{250},
                        std::min<Duration>(beat_interval(report.ttl), std::chrono::minutes{1})};
  queue_.put(report.check, now + backoff.wait(failures.earlier(), jitter_));
  return &failures;
}

void TtlReports::drop(const CheckId& check) {
  queue_.erase(check);
  expiries_.erase(check);
  undated_.erase(check);
  reports_.erase(check);
}

void TtlReports::drop_if(const std::function<bool(const Report&)>& obsolete) {
  for (auto next = reports_.begin(); next != reports_.end();) {
    const auto& report = (next++)->second;
    if (obsolete(report)) drop(CheckId{report.check});
  }
}

Duration TtlReports::beat_interval(Duration ttl) {
  // Two beats can be lost before the lease is.
  return std::max<Duration>(ttl / 3, std::chrono::milliseconds{10});
}

}  // namespace consul_sync
