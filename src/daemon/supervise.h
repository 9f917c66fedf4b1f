#pragma once

#include <optional>

#include "daemon/child.h"
#include "daemon/daemon.h"

namespace consul_sync::daemon {

struct StopSettings {
  /// The time from the services' removal until the child is signalled. If it is not set, the inputs decide.
  std::optional<Duration> shutdown_delay{};
  std::optional<int> kill_signal{};  ///< If this is not set, the child gets the signal that we got.
  Duration kill_timeout{};           ///< The time from that signal until SIGKILL.
};

/// The main loop of `exec`. It runs until the child ends, a signal asks for a stop, or a `check_restart`
/// fires. It then drains the services, stops whatever still runs, and returns the exit status.
int supervise(Daemon& daemon, Child& child, const StopSettings& settings);

}  // namespace consul_sync::daemon
