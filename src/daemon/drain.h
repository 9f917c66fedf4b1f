#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "daemon/session.h"

namespace consul_sync::daemon {

inline constexpr Duration default_shutdown_delay = std::chrono::seconds{3};

/// Takes every service out of Consul, has the agent confirm it, and then lets the shutdown delay pass, in
/// which proxies learn of it. The caller waits on the session until `next_due`, and calls `advance`.
class Drain {
 public:
  Drain(Session& session, Duration delay);

  /// Returns false once it is over.
  bool advance();
  [[nodiscard]] TimePoint next_due() const;

  /// There is nothing left to answer the requests that the delay is for.
  void skip_delay() { delay_ = {}; }
  /// Ctrl-C ends the wait.
  void notice(Signal signal);

  /// Whether the agent has confirmed every removal, perhaps after the drain gave up on it.
  Result<> outcome();

 private:
  Result<> confirmation();
  bool worth_waiting();

  Session& session_;
  std::set<WorkloadId> unconfirmed_;
  Duration delay_;
  TimePoint began_at_{Clock::now()};
  TimePoint progressed_at_{began_at_};
  std::uint64_t removals_{};
  bool any_synced_{};
  bool hurried_{};
  std::optional<TimePoint> delay_from_;
};

}  // namespace consul_sync::daemon
