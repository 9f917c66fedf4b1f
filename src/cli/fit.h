#pragma once

#include <optional>
#include <string>

#include "config/input/input.h"
#include "consul_sync/connect.h"

// These functions check that the declared services suit the agent that they will be sent to.

namespace consul_sync::cli {

/// Gives a job's services the Consul namespace that the job asks for.
void stamp_namespace(input::Loaded& loaded);

/// Refuses a service outside the connection's namespace or partition, which could be written but never read
/// back or removed. Then calls `stamp_namespace`.
Result<> fit_namespace(input::Loaded& loaded, const AgentConfig& config);

/// A warning if the agent is on another host and no `--address` says which host this is.
std::optional<std::string> remote_agent_warning(const AgentConfig& config, const std::string& address);

}  // namespace consul_sync::cli
