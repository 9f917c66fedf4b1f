#pragma once

#include <optional>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/owner_flags.h"
#include "config/input/input.h"
#include "consul_sync/connect.h"
#include "daemon/daemon.h"
#include "daemon/presence.h"
#include "plan/ownership.h"
#include "source/agent_node.h"

namespace consul_sync::cli {

using daemon::Lifetime;

/// The flags that `run` and `exec` share.
class DaemonFlags {
 public:
  void declare(Flags& flags);
  void declare_sidecar(Flags& flags);

  /// Returns every setting but the sources. This waits for the end of another `run` of the owner, and then
  /// binds the port of `--listen`.
  [[nodiscard]] Result<daemon::DaemonSettings> settings(const Ownership& ownership, const AgentConfig& agent,
                                                        Lifetime lifetime, Console& console,
                                                        input::TargetKind target = {}) const;

  /// For `run` and `serve`. Chooses the target and the services' lifetime, and fails if a flag does not suit
  /// them.
  [[nodiscard]] Result<Lifetime> choose_lifetime(const input::Options& options, const OwnerFlags& owner,
                                                 source::AgentNode& node, Console& console) const;
  /// Runs their main loop.
  [[nodiscard]] Result<ExitStatus> run(daemon::Daemon& running, const Owner& owner,
                                       std::function<bool()> input_has_ended = {}) const;

  /// Fails if the workload needs something that these flags do not allow.
  [[nodiscard]] Result<> admit(const Workload& workload) const;
  [[nodiscard]] bool is_sidecar() const { return as_sidecar_; }
  [[nodiscard]] bool forbids_leases() const { return lease_ == Duration::zero(); }

  /// Admits a file's workloads, takes over its script checks, and calls `prepare_for_agent`.
  [[nodiscard]] Result<> prepare(input::Loaded& loaded, const AgentConfig& agent) const;

  [[nodiscard]] const std::optional<Duration>& shutdown_delay() const { return shutdown_delay_; }

 private:
  std::optional<Duration> lease_;
  std::optional<Duration> shutdown_delay_;
  std::optional<Duration> resync_interval_;
  std::optional<daemon::ListenAddress> listen_;
  bool enable_script_checks_{};
  bool no_watch_{};
  bool as_sidecar_{};
};

/// Sets up the process for a command that keeps running. Call it before any thread is started.
void prepare_daemon_process(Console& console);

/// Adds to the error of an unconfirmed drain the command that removes what may be left.
Error with_purge_advice(Error error, const Owner& owner);

}  // namespace consul_sync::cli
