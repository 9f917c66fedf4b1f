#pragma once

#include <memory>

#include "cli/console.h"
#include "cli/flags.h"
#include "config/input/options.h"
#include "consul_sync/connect.h"
#include "daemon/daemon.h"
#include "plan/ownership.h"
#include "target/target.h"

namespace consul_sync::cli {

/// How long a command that runs once repeats a request while Consul says that it is busy.
inline constexpr Duration catalog_patience = std::chrono::seconds{30};

using input::TargetKind;

/// Declares the flag that chooses a target other than the agent.
void declare_target(Flags& flags, TargetKind& chosen);

/// Fails if the agent's settings cannot be used with `--catalog`.
Result<> check_fit_for_catalog(const AgentConfig& config);

/// Returns the target of a command that runs once. The console must outlive it. `ownership` says which of the
/// catalog's nodes may be changed.
Result<std::unique_ptr<Target>> connect_once(const AgentConfig& config, TargetKind kind, Console& console,
                                             Ownership ownership = {});

/// Gives a command that keeps running its target.
Result<> set_target(daemon::DaemonSettings& settings, const AgentConfig& config, TargetKind kind);

}  // namespace consul_sync::cli
