#pragma once

#include "daemon/child.h"
#include "daemon/session.h"

namespace consul_sync::daemon {

struct StopTimes {
  Duration shutdown_delay{};  ///< From the services' removal until the child is signalled.
  Duration kill_timeout{};    ///< From then until it is killed.
};

/// `exec`: attends to the child until it ends, is to be stopped, or fails a `check_restart`; then drains the
/// session's services and stops whatever still runs. Returns the exit status.
int supervise(Session& session, Child& child, const StopTimes& times);

}  // namespace consul_sync::daemon
