#include "cli/container_flags.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "config/container/keys.h"
#include "daemon/systemd.h"
#include "runtime/one_shot.h"
#include "source/background_source.h"
#include "source/docker/registered.h"
#include "target/agent/agent_target.h"

namespace consul_sync::cli {
namespace {

/// The containers' stop signals wait for this, so it gets little time.
Result<Observed> read_agent(AgentConfig config) {
  config.timeout = std::min<Duration>(config.timeout, std::chrono::seconds{2});
  const auto agent = connect(config);
  AgentTarget target{*agent};
  return observe(target);
}

}  // namespace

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
  const auto read_name_source = [&settings](const std::string& word) -> Result<> {
    using enum container::Settings::NameFrom;
    if (word != "image" && word != "compose") return expecting("image or compose");
    settings.name_from = word == "compose" ? compose : image;
    return {};
  };
  flags.option("name-from", "SOURCE", read_name_source,
               "What names a container that has no SERVICE_NAME: image (the default), or compose for "
               "PROJECT-SERVICE.");
  settings.name_advice = " with --name-from compose";
  const auto read_prefix = [&settings](std::string prefix) -> Result<> {
    if (prefix.ends_with('*')) prefix.pop_back();
    if (prefix.empty()) return expecting("the start of labels' names, such as traefik.");
    settings.tag_label_prefixes.push_back(std::move(prefix));
    return {};
  };
  flags.repeated("tags-from-labels", "PREFIX", read_prefix,
                 "Make each label that starts so a tag, as KEY=VALUE.");
  flags.repeated(
      "network", "NAME", into(settings.networks),
      "Register a container's address on this network, with its own ports. Of several, the first that "
      "it has joined is used. A name within a Compose project works too.");
  flags.toggle("ipv6", settings.prefer_ipv6, "Prefer a container's IPv6 address or binding.");
  flags.toggle(
      "allow-container-scripts", settings.allow_scripts,
      "Hand SERVICE_CHECK_SCRIPT and SERVICE_CHECK_CMD to the agent. Any container can then run commands "
      "as the agent's user.");
  settings.script_advice = " without --allow-container-scripts";
}

Result<ContainerOwner> default_owner_of(const docker::EngineAddress& engine, const AgentConfig* agent,
                                        const std::string& address) {
  const auto named = docker::EngineClient::connect(engine).and_then(&docker::EngineClient::default_owner);
  if (!named) return fail(named.error());
  const auto observed = agent != nullptr && named->has_engine_id ? read_agent(*agent) : Observed{};
  const auto owners =
      observed ? docker::owners_of_engine(named->owner, address, *observed) : std::vector<Owner>{};
  if (owners.empty() || owners == std::vector{named->owner}) return ContainerOwner{named->owner};
  // With no address to tell them apart, the services on another host's agent may be those of a clone.
  if (address.empty() && source::AgentNode{*agent, [](LogLevel, const std::string&) {}}.is_remote())
    return ContainerOwner{named->owner};
  return ContainerOwner{owners.front(), {owners.begin() + 1, owners.end()}};
}

ContainerOwner await_default_owner_of(const docker::EngineAddress& engine, const AgentConfig& agent,
                                      const std::string& address, Console& console) {
  daemon::SystemdNotifier systemd{daemon::SystemdSettings::from_environment(), log_to(console.logger())};
  for (std::string logged;; std::this_thread::sleep_for(std::chrono::milliseconds{500})) {
    const auto owner = default_owner_of(engine, &agent, address);
    if (owner) return *owner;
    // An absent engine delays the start no more than an absent agent does.
    systemd.advance(
        [&] { return daemon::Report{.inputs = {.all_tried = true}, .agent_error = owner.error()}; },
        TimePoint::clock::now());
    if (std::exchange(logged, owner.error().message) == owner.error().message) continue;
    log_to(console.logger())(LogLevel::error,
                             logged + "; waiting for it, since the default owner comes from the engine");
  }
}

docker::ContainerRules with_agent(docker::ContainerRules rules, const Owner& owner,
                                  const AgentConfig& agent) {
  rules.owner = owner;
  rules.read_agent = [agent] { return read_agent(agent); };
  return rules;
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
