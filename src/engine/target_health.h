#pragma once

#include <optional>

#include "base/backoff.h"
#include "base/failure_history.h"
#include "target/blame.h"

namespace consul_sync {

/// Whether the target works, and when to try it again if it does not. Only a list can end a failure.
class TargetHealth {
 public:
  TargetHealth(Duration lease, Jitter& jitter);

  /// Records a failed write or report, and returns whether the target is at fault and not the service.
  bool is_at_fault(const ServiceId& service, const Error& error) {
    return blame_.is_target_at_fault(service, error);
  }
  void write_succeeded() { blame_.write_succeeded(); }

  void failed(Error error, TimePoint now);
  /// Returns the failure that this list has ended, if there was one.
  std::optional<Error> list_succeeded(TimePoint now);
  /// Something suggests that the target works again, so the next try should not wait.
  void retry_at_once() { retry_at_ = TimePoint::min(); }

  [[nodiscard]] const FailureHistory& failures() const { return failures_; }
  [[nodiscard]] bool is_failing() const { return failures_.last().has_value(); }
  /// Whether even a heartbeat is pointless. After any other kind of failure, one may still get through.
  [[nodiscard]] bool is_unreachable() const;
  [[nodiscard]] TimePoint reachable_since() const { return reachable_since_; }
  /// When to try again, if the target is failing.
  [[nodiscard]] std::optional<TimePoint> retry_at() const {
    return is_failing() ? std::optional{retry_at_} : std::nullopt;
  }

 private:
  Duration longest_wait_;
  Jitter& jitter_;
  Blame blame_;
  FailureHistory failures_;
  TimePoint retry_at_;
  TimePoint reachable_since_;
};

}  // namespace consul_sync
