#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/flags.h"
#include "source/agent_node.h"
#include "source/docker/docker_source.h"

namespace consul_sync::cli {

/// The flags that make a container engine an input.
struct EngineFlags {
  bool docker{};
  std::optional<std::string> host;

  void declare(Flags& flags);
  void declare_host(Flags& flags);
  [[nodiscard]] bool is_given() const { return docker || host; }
  [[nodiscard]] Result<docker::EngineAddress> address() const { return docker::EngineAddress::choose(host); }
};

/// Declares the flags that say how containers become services, for the engine and for `docker inspect` files.
void declare_container_settings(Flags& flags, container::Settings& settings);
/// Declares only those for which registrator has no flag.
void declare_new_container_settings(Flags& flags, container::Settings& settings);

/// The default owner of an engine's containers.
struct ContainerOwner {
  Owner owner;
  std::vector<Owner> former{};  ///< Further owners that the engine had under other host names.
};

/// If the host has been renamed, this is the owner that the engine's services have on the agent. `agent` may
/// be null. `address` is the one given for the host's services, or "".
Result<ContainerOwner> default_owner_of(const docker::EngineAddress& engine, const AgentConfig* agent,
                                        const std::string& address);
/// The same for a command that keeps running. It waits for an engine that is away, and logs why.
ContainerOwner await_default_owner_of(const docker::EngineAddress& engine, const AgentConfig& agent,
                                      const std::string& address, Console& console);

/// Lets the rules see what the owner has registered on the agent.
docker::ContainerRules with_agent(docker::ContainerRules rules, const Owner& owner, const AgentConfig& agent);

/// Returns a source that follows the engine on a thread of its own.
std::unique_ptr<source::Source> follow_engine(docker::EngineAddress engine, docker::ContainerRules rules,
                                              const std::shared_ptr<source::AgentNode>& node);

}  // namespace consul_sync::cli
