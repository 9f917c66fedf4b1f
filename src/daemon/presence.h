#pragma once

#include "base/log.h"
#include "base/posix.h"
#include "consul_sync/connect.h"

// A daemon with no lease leaves no sign of life in Consul. So it holds a socket name on its host, which the
// kernel frees when the process ends. Nothing is read from the socket.

namespace consul_sync::daemon {

enum class Lifetime {
  outlive_process,   ///< The daemon's services stay when it ends, as under `run`.
  end_with_process,  ///< They are leased, and drained at the end, as under `exec`.
  elected,           ///< They stay, and several daemons take turns at them, as in the catalog.
};

/// Shows that a daemon syncs this owner's services on this agent, for as long as the descriptor is open.
///
/// Two daemons whose services outlive them would keep removing each other's. So the second of those logs that
/// it waits, and this call returns when the first has ended. Daemons of the other kinds hand over by
/// themselves.
Descriptor announce_presence(const Owner& owner, const AgentConfig& agent, Lifetime lifetime, const Log& log);

/// Whether a daemon of that kind on this host shows that.
bool is_present(const Owner& owner, const AgentConfig& agent, Lifetime lifetime);
/// Whether any daemon on this host does, whose services are on the agent.
bool is_present(const Owner& owner, const AgentConfig& agent);

}  // namespace consul_sync::daemon
