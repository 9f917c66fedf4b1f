#pragma once

#include <optional>

#include "cli/console.h"
#include "cli/flags.h"
#include "config/input/input.h"
#include "consul_sync/connect.h"
#include "daemon/session.h"
#include "model/registration.h"
#include "plan/ownership.h"

namespace consul_sync::cli {

/// The flags that `run` and `exec` share.
class SessionFlags {
 public:
  void declare(Flags& flags);

  /// Takes the port of `--listen`. `usual_lease` applies unless `--lease` is given.
  [[nodiscard]] Result<daemon::SessionSettings> settings(const Ownership& ownership, const AgentConfig& agent,
                                                         Duration usual_lease, Console& console) const;

  /// Makes a file's scripts ours to run, or adds a warning that they will not be; and fits it to the agent.
  [[nodiscard]] Result<> vet(input::Loaded& loaded, const AgentConfig& agent) const;

  [[nodiscard]] const std::optional<Duration>& shutdown_delay() const { return shutdown_delay_; }

 private:
  std::optional<Duration> lease_;
  std::optional<Duration> shutdown_delay_;
  std::optional<Duration> resync_interval_;
  std::optional<daemon::ListenAddress> listen_;
  bool enable_script_checks_{};
  bool no_watch_{};
  bool json_{};
};

}  // namespace consul_sync::cli
