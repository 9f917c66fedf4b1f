#pragma once

#include "base/posix.h"
#include "consul_sync/connect.h"

// A daemon with no lease leaves no sign of life in Consul. So it holds a socket name on its host, which the
// kernel frees when the process ends. The name is used only to give advice, and nothing is read from the
// socket.

namespace consul_sync::daemon {

/// Shows that a daemon syncs this owner's services on this agent, for as long as the descriptor is open.
/// If another daemon of the owner already shows that, the descriptor has no effect.
Descriptor announce_presence(const Owner& owner, const AgentConfig& agent);

/// Whether a daemon on this host shows that.
bool is_present(const Owner& owner, const AgentConfig& agent);

}  // namespace consul_sync::daemon
