#pragma once

#include <span>
#include <string>

#include "base/process.h"
#include "config/input/input.h"

// What `exec` derives from the services of its command.

namespace consul_sync::source {

/// Returns the default owner, `exec:NAME/ADDRESS:PORTS`. Replicas on one host have different ports and so
/// different owners, and a replica that restarts gets the owner that it had.
Owner instance_owner(const input::Loaded& declared, const std::string& address);

/// Returns the job's `NOMAD_*` variables, and the IDs that the command needs to renew its own TTL checks.
Result<Environment> instance_environment(std::span<const input::Loaded> declared, const Owner& owner);

}  // namespace consul_sync::source
