#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "daemon/daemon.h"

namespace consul_sync::daemon {

/// Removes every service, waits for the agent to confirm that, and then waits for the shutdown delay, during
/// which proxies learn of the removal. The caller waits on the daemon until `next_due`, and calls `advance`.
class Drain {
 public:
  /// The delay is `delay` if it is set, or else the inputs' longest delay, or else 3 s.
  /// `reason` ends the log line of each removal.
  Drain(Daemon& daemon, std::optional<Duration> delay, std::string reason);

  /// Returns false once the drain is over. If it gave up on the agent, the removals are still retried, and a
  /// caller that keeps running should keep calling this.
  bool advance();
  [[nodiscard]] TimePoint next_due() const;

  /// Skips the shutdown delay. Call it when the child has exited or there are no services.
  void skip_delay() { delay_ = {}; }
  /// A further SIGINT ends the drain at once.
  void handle(Signal signal);

 private:
  bool should_wait_for_agent();

  Daemon& daemon_;
  Duration delay_;
  TimePoint began_at_{Clock::now()};
  TimePoint progressed_at_{began_at_};
  std::uint64_t removals_;
  bool any_was_synced_{};
  bool interrupted_{};
  bool confirmed_{};
  bool over_{};
  std::optional<TimePoint> delay_began_at_;
};

}  // namespace consul_sync::daemon
