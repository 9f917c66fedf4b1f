#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "base/backoff.h"
#include "base/due_queue.h"
#include "base/failure_history.h"
#include "consul_sync/check.h"

namespace consul_sync {

/// What is to be said on TTL checks: each lease again and again, and the application's latest word once.
class TtlReports {
 public:
  struct Report {
    CheckId check;
    ServiceId service;
    Health health{};
    std::string output;
    Duration ttl{};
    bool is_lease{};
    std::uint64_t serial{};
    FailureHistory failures{};
  };

  explicit TtlReports(Jitter& jitter) : jitter_(jitter) {}

  void add(Report report, TimePoint due);

  /// Keeps a lease beating. `first` is when to begin, or to bring the next beat forward to.
  void keep_lease(const ServiceId& service, Duration lease, TimePoint first);

  /// Its check is on the agent now, so a report that was put aside for want of it can go.
  void resume(const CheckId& check, TimePoint now);

  /// Dates the new reports, and drops those older than their TTL, which no longer prove anything.
  void tick(TimePoint now);

  /// The next report that is due. Unless `sent`, `failed` or `drop` follows, it is put aside.
  const Report* take(TimePoint now);
  void sent(const Report& report, TimePoint now);
  /// Returns the report's failures so far, unless it has been dropped.
  const FailureHistory* failed(const Report& report, Error error, TimePoint now);
  void drop(const CheckId& check);
  void drop_if(const std::function<bool(const Report&)>& obsolete);

  [[nodiscard]] bool is_queued(const CheckId& check) const { return queue_.contains(check); }
  [[nodiscard]] TimePoint next_due() const { return queue_.next(); }

  static Duration beat_interval(Duration ttl);

 private:
  Jitter& jitter_;
  std::map<CheckId, Report> reports_;
  DueQueue<CheckId> queue_;
  DueQueue<CheckId> expiries_;
  std::set<CheckId> undated_;
  std::uint64_t serials_{};
};

}  // namespace consul_sync
