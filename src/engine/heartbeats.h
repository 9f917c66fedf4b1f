#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/backoff.h"
#include "base/due_queue.h"
#include "base/failure_history.h"
#include "consul_sync/check.h"

namespace consul_sync {

/// A status that is to be sent to a TTL check.
struct TtlReport {
  CheckId check;
  ServiceId service;
  Health health{};
  std::string output;
  Duration ttl{};
  bool is_lease{};
  std::uint64_t serial{};  ///< Tells this report from a later one on the same check.
  TimePoint due{};
};

/// The reports that wait to be sent. A lease is renewed again and again. Of the application's reports on a
/// check, only the latest is sent, once.
class Heartbeats {
 public:
  explicit Heartbeats(Jitter& jitter) : jitter_(jitter) {}

  /// The time between two renewals of a lease. Two renewals can be lost before the lease lapses.
  static Duration renewal_interval(Duration lease);

  void add(TtlReport report, TimePoint due);

  /// Starts to renew the service's lease at `first`, or brings the next renewal forward to that time.
  void keep_lease(const ServiceId& service, Duration lease, TimePoint first);

  /// Queues a report that was put aside.
  void resume(const CheckId& check, TimePoint due);

  /// Drops the reports that are older than their TTL, since they no longer prove anything.
  void advance_to(TimePoint now);

  /// Returns the next report that is due. It stays put aside until one of the calls below, or `resume`.
  std::optional<TtlReport> take(TimePoint now);
  /// The next renewal of a lease is queued at once, so that it does not wait for a reply that may never come.
  void sending(const TtlReport& report, TimePoint now);
  void sent(const TtlReport& report, TimePoint now);
  /// Returns the report's failures so far, or null if it has been dropped.
  const FailureHistory* failed(const TtlReport& report, Error error, TimePoint now);
  void drop(const CheckId& check);
  void drop_if(const std::function<bool(const TtlReport&)>& obsolete);

  [[nodiscard]] bool is_queued(const CheckId& check) const { return queue_.contains(check); }
  [[nodiscard]] TimePoint next_due() const { return queue_.next(); }

 private:
  struct Pending {
    TtlReport report;
    FailureHistory failures;
  };

  Jitter& jitter_;
  std::map<CheckId, Pending> pending_;
  DueQueue<CheckId> queue_;
  DueQueue<CheckId> expiries_;
  std::set<CheckId> without_expiry_;  // They get one at the next `advance_to`, when the time is known.
  std::uint64_t last_serial_{};
};

}  // namespace consul_sync
