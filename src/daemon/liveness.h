#pragma once

#include <atomic>
#include <chrono>

#include "consul_sync/types.h"

namespace consul_sync::daemon {

/// Tells other threads whether the main loop makes progress. A loop that waits for work counts as alive, so
/// an idle process need not wake up to prove it.
class Liveness {
 public:
  static constexpr Duration longest_work = std::chrono::seconds{5};

  void start_work(TimePoint now) { hung_at_ = now + longest_work; }
  void start_waiting() { hung_at_ = TimePoint::max(); }
  [[nodiscard]] bool is_alive(TimePoint now) const { return now < hung_at_.load(); }

 private:
  std::atomic<TimePoint> hung_at_{TimePoint::max()};
};

}  // namespace consul_sync::daemon
