#pragma once

#include <memory>

#include "cli/console.h"
#include "config/input/input.h"
#include "consul_sync/connect.h"
#include "source/agent_node.h"

// These functions check that the declared services suit the agent that they will be sent to.

namespace consul_sync::cli {

/// Makes the options take the node's address from the agent. Returns what asks the agent for it.
std::shared_ptr<source::AgentNode> read_for_agent(input::Options& options, const AgentConfig& agent, Log log);

/// Gives a job's services the Consul namespace that the job asks for.
void stamp_namespace(input::Loaded& loaded);

/// Refuses a service outside the connection's namespace or partition, which could be written but never read
/// back or removed. Then calls `stamp_namespace`.
Result<> fit_namespace(input::Loaded& loaded, const AgentConfig& config);

/// Refuses an input with a check of the node that the agent does not have. Its services would otherwise get
/// traffic while that check fails. The error's kind is not `invalid`, because the agent may yet get the
/// check.
Result<> require_node_checks(const input::Loaded& loaded, const AgentConfig& agent);

/// For a command that runs no script. Refuses an input with a script check that no living process reports on.
Result<> require_running_scripts(const input::Loaded& loaded, const Owner& owner, const AgentConfig& agent);

/// For services that live beside this process. Fails if they would get the address of an agent's other host.
Result<> require_own_address(source::AgentNode& node, const input::Options& options);

/// Warns if the agent is on another host and no `--address` says which host this is.
void warn_of_remote_agent(source::AgentNode& node, const input::Options& options, Console& console);

}  // namespace consul_sync::cli
