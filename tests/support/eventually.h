#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include "consul_sync/types.h"

namespace consul_sync::testing {

/// The default limit of a wait. It suits a loaded machine under a sanitizer; only a failing test reaches it.
inline constexpr Duration patience = std::chrono::seconds{60};

/// Polls until the condition holds, and says whether it did: `CHECK(eventually([&] { return ...; }))`.
[[nodiscard]] inline bool eventually(const std::function<bool()>& condition, Duration limit = patience) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (auto gap = 1ms; !condition(); gap = std::min(gap * 2, 50ms)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(gap);
  }
  return true;
}

}  // namespace consul_sync::testing
