#pragma once

#include <functional>
#include <optional>

#include "daemon/daemon.h"

namespace consul_sync::daemon {

struct RunSettings {
  bool drain_at_exit{};
  std::optional<Duration> shutdown_delay{};  ///< If this is not set, the inputs decide.
  std::function<bool()> input_has_ended{};   ///< If this is set, it too can end the loop.
};

/// The main loop of `run`, which ends at SIGTERM or SIGINT.
/// It fails only if it was to drain and the agent did not confirm the removals.
Result<> run_until_stopped(Daemon& daemon, const RunSettings& settings);

}  // namespace consul_sync::daemon
