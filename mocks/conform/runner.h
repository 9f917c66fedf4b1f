#pragma once

#include <atomic>
#include <cstddef>
#include <stop_token>
#include <vector>

#include "conform/outcome.h"
#include "conform/scenarios.h"
#include "conform/settings.h"

namespace consul_sync::mocks::conform {

/// A scenario that was chosen, and what came of it.
struct Row {
  const Scenario* scenario{};
  bool is_expected_to_fail{};
  Outcome outcome{};

  /// Whether this row makes the whole run fail.
  [[nodiscard]] bool is_bad() const {
    return outcome.verdict == Verdict::inconclusive ||
           (outcome.verdict == Verdict::fail && !is_expected_to_fail);
  }
};

/// Another thread may read these while the scenarios run.
struct Progress {
  std::atomic<std::size_t> finished;
  std::atomic<std::size_t> bad;
};

/// Plays the rows' scenarios side by side, and fills in their outcomes. No process is left when it returns.
void play_all(const Settings& settings, std::vector<Row>& rows, Progress& progress,
              const std::stop_token& interrupted);

}  // namespace consul_sync::mocks::conform
