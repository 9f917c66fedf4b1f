#pragma once

#include <optional>
#include <string>

#include "daemon/input_files.h"
#include "daemon/session.h"

namespace consul_sync::daemon {

struct FollowSettings {
  InputSettings inputs{};
  bool drain_at_exit{};
  std::optional<Duration> shutdown_delay{};  ///< Unset leaves it to the jobs.
  std::string notify_socket{};               ///< systemd's, if it started us.
};

/// `run`: keeps the session's services equal to the inputs until SIGTERM or SIGINT.
/// Fails only if it was to drain, and the agent did not confirm that.
Result<> follow(Session& session, FollowSettings settings);

}  // namespace consul_sync::daemon
