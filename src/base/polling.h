#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/duration.h"

namespace consul_sync {

/// Paces a command that asks again and again until a deadline. The pauses are short at first, and then grow.
class Polling {
 public:
  explicit Polling(Duration limit) : deadline_(after(TimePoint::clock::now(), limit)) {}

  [[nodiscard]] Duration left() const { return deadline_ - TimePoint::clock::now(); }
  [[nodiscard]] bool is_over() const { return left() <= Duration::zero(); }

  void pause() {
    std::this_thread::sleep_for(std::min(pause_, left()));
    pause_ = std::min<Duration>(2 * pause_, std::chrono::seconds{1});
  }

 private:
  TimePoint deadline_;
  Duration pause_{std::chrono::milliseconds{50}};
};

}  // namespace consul_sync
