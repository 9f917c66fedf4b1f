#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

#include "consul_sync/types.h"

namespace consul_sync {

/// Spreads waits, so that services and nodes that failed together do not retry together.
class Jitter {
 public:
  explicit Jitter(std::uint32_t seed) : random_(seed) {}

  /// Returns the wait, shortened by a random part of up to `1/share` of it.
  Duration shorten(Duration wait, int share) {
    constexpr int steps = 1024;
    return wait - wait / share / steps * static_cast<int>(random_() % steps);
  }

 private:
  std::minstd_rand random_;
};

/// The wait before a retry. It doubles with each failure, from `first` up to `longest`.
struct Backoff {
  Duration first;
  Duration longest;

  [[nodiscard]] Duration wait(int earlier_failures, Jitter& jitter) const {
    constexpr int most_doublings = 20;
    return jitter.shorten(std::min(first * (1 << std::min(earlier_failures, most_doublings)), longest), 2);
  }
};

}  // namespace consul_sync
