#include "cli/container_flags.h"

#include <chrono>
#include <thread>
#include <utility>

#include "config/container/keys.h"
#include "source/background_source.h"

namespace consul_sync::cli {

void EngineFlags::declare(Flags& flags) {
  flags.heading("Containers");
  flags.toggle("docker", docker, "Make the running containers of Docker or Podman an input.");
  declare_host(flags);
}

void EngineFlags::declare_host(Flags& flags) {
  flags.option("docker-host", "ADDR", into(host),
               "The engine's address: unix:///path or tcp://HOST:PORT (DOCKER_HOST). By default, Docker's or "
               "Podman's usual socket. It implies --docker.");
}

void declare_container_settings(Flags& flags, container::Settings& settings) {
  flags.heading("Containers");
  flags.toggle("internal", settings.internal,
               "Register a container's own address and ports, and not the published ones.");
  flags.toggle("explicit", settings.only_named, "Register only the ports that have a SERVICE_NAME.");
  flags.repeated("tag", "TAG", into(settings.tags), "Add this tag to every container's services.");
  flags.option("address-label", "LABEL", into(settings.address_label),
               "Take a container's address from this label, if it has it.");
  const auto read_variable = [&settings](const std::string& name) -> Result<> {
    if (!name.starts_with(container::key_prefix))
      return expecting("a variable's whole name, such as SERVICE_REGION");
    settings.meta_variables.push_back(name);
    return {};
  };
  flags.repeated("meta-from-env", "NAME", read_variable,
                 "Let this SERVICE_* variable of a container become meta, as its labels do.");
  declare_new_container_settings(flags, settings);
}

void declare_new_container_settings(Flags& flags, container::Settings& settings) {
  flags.repeated(
      "network", "NAME", into(settings.networks),
      "Register a container's address on this network, with its own ports. Of several, the first that "
      "it has joined is used.");
  flags.toggle("ipv6", settings.prefer_ipv6, "Prefer a container's IPv6 address or binding.");
  flags.toggle(
      "allow-container-scripts", settings.allow_scripts,
      "Hand SERVICE_CHECK_SCRIPT and SERVICE_CHECK_CMD to the agent. Any container can then run commands "
      "as the agent's user.");
  settings.script_advice = " without --allow-container-scripts";
}

Result<Owner> default_owner_of(const docker::EngineAddress& engine) {
  return docker::EngineClient::connect(engine).and_then(&docker::EngineClient::default_owner);
}

Owner await_default_owner_of(const docker::EngineAddress& engine, Console& console) {
  for (std::string logged;; std::this_thread::sleep_for(std::chrono::milliseconds{500})) {
    const auto owner = default_owner_of(engine);
    if (owner) return *owner;
    if (std::exchange(logged, owner.error().message) == owner.error().message) continue;
    log_to(console.logger())(LogLevel::error,
                             logged + "; waiting for it, since the default owner comes from the engine");
  }
}

std::unique_ptr<source::Source> follow_engine(docker::EngineAddress engine, docker::ContainerRules rules,
                                              const std::shared_ptr<source::AgentNode>& node) {
  rules.services.follows_healthchecks = true;
  rules.services.node_address = [node] { return node->address(); };
  auto containers = std::make_unique<docker::DockerSource>(std::move(engine), std::move(rules),
                                                           docker::DockerSource::Mode::follow);
  return std::make_unique<source::BackgroundSource>(source::following_address(std::move(containers), node),
                                                    "the containers");
}

}  // namespace consul_sync::cli
