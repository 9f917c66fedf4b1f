#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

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
  TimePoint sent_at{};
};

/// The time between two renewals of a lease. Two renewals can be lost before the lease lapses.
Duration renewal_interval(Duration lease);

/// The reports that wait to be sent. A lease is renewed again and again. Of the application's reports on a
/// check, only the latest is sent, once.
class ReportQueue {
 public:
  explicit ReportQueue(Jitter& jitter) : jitter_(jitter) {}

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
  void sending(const TtlReport& report);
  void sent(const TtlReport& report, TimePoint now);
  /// Queues a retry, and returns how often the report has failed in this way before.
  int failed(const TtlReport& report, Error error, TimePoint now);
  /// A write of the check restarts its TTL, at a time that we do not learn.
  void forget_lapse(const CheckId& check) { lapses_.erase(check); }
  void drop(const CheckId& check);
  void drop_obsolete(const std::function<bool(const TtlReport&)>& obsolete, TimePoint now);

  [[nodiscard]] bool is_queued(const CheckId& check) const { return queue_.contains(check); }
  /// When the check's TTL runs out at the latest, if that is known.
  [[nodiscard]] std::optional<TimePoint> lapse_of(const CheckId& check) const;
  /// Whether a report on the check waits to be sent, or is unanswered.
  [[nodiscard]] bool has(const CheckId& check) const { return pending_.contains(check); }
  [[nodiscard]] TimePoint next_due() const { return queue_.next(); }
  /// Returns the leases that cannot have lapsed yet, going by their last renewal.
  [[nodiscard]] std::vector<const TtlReport*> leases_in_force(TimePoint now) const;

 private:
  struct Pending {
    TtlReport report;
    FailureHistory failures;
  };

  /// When a check's TTL runs out on the agent, as closely as we know it.
  struct Lapse {
    TimePoint earliest;
    TimePoint latest;
  };

  Duration retry_wait(const Pending& pending, TimePoint now);

  Jitter& jitter_;
  std::map<CheckId, Lapse> lapses_;
  std::map<CheckId, Pending> pending_;
  DueQueue<CheckId> queue_;
  DueQueue<CheckId> expiries_;
  std::set<CheckId> without_expiry_;  // They get one at the next `advance_to`, when the time is known.
  std::uint64_t last_serial_{};
};

}  // namespace consul_sync
