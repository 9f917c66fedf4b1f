#pragma once

#include <atomic>
#include <chrono>

#include "consul_sync/types.h"

namespace consul_sync::mocks {

/// A clock that a test moves. Safe to share between threads.
class ManualClock {
 public:
  enum class Pace {
    still,  ///< Only `advance` moves it.
    real,   ///< It also follows the real clock.
  };

  explicit ManualClock(Pace pace = Pace::still) : pace_(pace) {}

  [[nodiscard]] TimePoint now() const {
    return (pace_ == Pace::real ? std::chrono::steady_clock::now() : TimePoint{}) + Duration{advanced_};
  }
  void advance(Duration duration) { advanced_ += duration.count(); }

 private:
  Pace pace_;
  std::atomic<Duration::rep> advanced_{};
};

}  // namespace consul_sync::mocks
