#pragma once

#include <span>
#include <string>

#include "config/input/input.h"
#include "daemon/process.h"

// What `exec` derives from the services that it is to keep.

namespace consul_sync::daemon {

/// `exec:NAME/ADDRESS:PORTS`. Replicas on one host differ in their ports, and a restarted one finds its own.
Owner instance_owner(const input::Loaded& declared, const std::string& address);

/// The job's `NOMAD_*` variables, and the IDs that the child needs to send its own heartbeats.
Result<Environment> instance_environment(std::span<const input::Loaded> declared, const Owner& owner);

}  // namespace consul_sync::daemon
