#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/host_port.h"
#include "base/interfaces.h"
#include "base/posix.h"
#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/container_flags.h"
#include "cli/daemon_flags.h"
#include "cli/owner_flags.h"
#include "config/container/tags.h"
#include "model/validate.h"
#include "source/docker/registrator_cleanup.h"

namespace consul_sync::cli {
namespace {

/// Returns the name's first IPv4 address, or "" if it has none. Debian gives the host's name a loopback
/// address, which counts as none.
std::string ipv4_address_of(const std::string& host_name) {
  const auto addresses = system_addresses_of(host_name).value_or(std::vector<std::string>{});
  const auto first = std::ranges::find_if_not(addresses, looks_like_ipv6);
  return first == addresses.end() || is_loopback(*first) ? "" : *first;
}

/// Registrator's flags may be empty, as in `-tags "$EXTRA"`.
Reader into_even_if_empty(std::string& text) {
  return [&text](const std::string& value) -> Result<> {
    text = value;
    return {};
  };
}

Result<AgentConfig> with_registry_uri(AgentConfig config, const std::string& uri) {
  const auto separator = uri.find(':');
  const auto scheme = uri.substr(0, separator);
  auto address = separator == uri.npos ? "" : uri.substr(separator + 1);
  if (address.starts_with("//")) address.erase(0, 2);

  if (scheme == "consul-unix") {
    config.address = "unix://" + address;
  } else if (scheme == "consul" || scheme == "consul-tls") {
    if (!address.empty()) config.address = address.substr(0, address.find('/'));
  } else {
    return bad_usage(
        fmt::format("the back end {} is not supported; give consul://, consul-tls:// or consul-unix://",
                    in_quotes(scheme)));
  }
  if (scheme == "consul-tls") {
    config.use_tls = true;
    // Registrator's last release has its own names for these two variables.
    if (config.client_cert.empty()) config.client_cert = environment_variable("CONSUL_TLSCERT");
    if (config.client_key.empty()) config.client_key = environment_variable("CONSUL_TLSKEY");
  }
  return config.validate().map([&] { return config; });
}

class RegistratorCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "registrator",
        .operands = "URI",
        .summary = "Register containers, with registrator's own flags.",
        .description =
            "Does what `run --docker` does, and takes the command line of gliderlabs/registrator. The URI is "
            "consul://HOST:PORT, consul-tls://HOST:PORT or consul-unix:///PATH. Without DOCKER_HOST, it "
            "looks for "
            "the engine at /tmp/docker.sock first, as registrator does.\n\n"
            "It adopts a service that has no owner if its SERVICE_ID, name and port match.",
        .examples = {{"Take over from registrator, and remove its services once their successors pass",
                      "consul-sync registrator -cleanup -ip 192.0.2.10 consul://127.0.0.1:8500"}}};
  }

  void declare(Flags& flags) override {
    constexpr int most = std::numeric_limits<int>::max();
    auto& services = rules_.services;
    flags.operands(uris_);
    flags.heading("Registrator's flags");
    flags.option("ip", "IP", into_even_if_empty(services.address), "The address of published ports.");
    flags.boolean("internal", services.internal, "Register a container's own address and ports.");
    flags.boolean("explicit", services.only_named, "Register only the ports that have a SERVICE_NAME.");
    flags.option("useIpFromLabel", "LABEL", into_even_if_empty(services.address_label),
                 "Take a container's address from this label, if it has it.");
    flags.option("tags", "TAG,...", into_even_if_empty(tags_),
                 "Add these tags to every service. Templates are not supported.");
    flags.boolean("cleanup", cleanup_,
                  "Remove the services that registrator left for this host, once their successors pass.");
    flags.option("deregister", "WHEN", into(deregister_),
                 "always (the default), or on-success, which keeps the services of a container that exits "
                 "with an error.");
    flags.option("resync", "SECONDS", into(resync_seconds_, 0, most),
                 "The time between full comparisons with the agent. Drift is repaired without it too.");
    flags.option("retry-attempts", "N", into(unused_, -1, most),
                 "Has no effect: every failure is retried without end.");
    flags.option("retry-interval", "MS", into(unused_, 0, most), "Has no effect.");
    for (const auto* name : {"ttl", "ttl-refresh"})
      flags.option(name, "SECONDS", into(unused_, 0, most), "Has no effect on Consul, as in registrator.");
    flags.toggle("version", wants_version_, "Show the version.");
    flags.heading("Containers");
    engine_.declare_host(flags);
    declare_new_container_settings(flags, services);
    owner_.declare_with_adoption(flags);
    daemon_.declare(flags);
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    if (wants_version_) {
      console.print("consul-sync " CONSUL_SYNC_VERSION "\n");
      return ExitStatus::done;
    }
    daemon::Signals::handle_while_run_starts();
    prepare_daemon_process(console);
    const auto agent =
        complete_rules().and_then([&] { return agent_.config(); }).and_then([&](AgentConfig&& config) {
          return with_registry_uri(std::move(config), uris_.front());
        });
    if (!agent) return fail(agent.error());
    const auto engine = docker::EngineAddress::choose(engine_.host, {"/tmp/docker.sock"});
    if (!engine) return fail(engine.error());
    const auto [owner, former] =
        owner_.given() ? ContainerOwner{*owner_.given()}
                       : await_default_owner_of(*engine, *agent, rules_.services.address, console);
    owner_.adopt_from(former);
    if (const auto valid = validate(owner); !valid) return fail(valid.error());

    auto settings = daemon_.settings(owner_.ownership(owner), *agent, Lifetime::outlive_process, console);
    if (!settings) return fail(settings.error());
    auto signals = daemon::Signals::for_run();
    settings->sync.adopt_matching = true;
    // A container's service is removed only because the container has stopped.
    settings->sync.keep_maintenance = true;
    if (resync_seconds_ > 0) settings->sync.resync_interval = std::chrono::seconds{*resync_seconds_};
    settings->sources.push_back(follow_engine(*engine, with_agent(rules_, owner, *agent),
                                              std::make_shared<source::AgentNode>(*agent, settings->log)));

    using Mode = docker::RegistratorCleanup::Mode;
    const docker::RegistratorCleanup cleanup{
        connect(*agent), *engine, owner, own_host_name(), cleanup_ ? Mode::remove : Mode::report,
        settings->log};
    daemon::Daemon running{std::move(signals), std::move(*settings)};
    return daemon_.run(running, owner);
  }

 private:
  Result<> complete_rules() {
    auto& services = rules_.services;
    if (uris_.size() != 1) return bad_usage("one URI is needed, such as consul://127.0.0.1:8500");
    if (tags_.find("{{") != tags_.npos) {
      return bad_usage(
          "templates in -tags are not supported; give plain tags, or set SERVICE_TAGS on each container");
    }
    if (deregister_ != "always" && deregister_ != "on-success")
      return bad_usage(fmt::format("-deregister needs always or on-success, not {}", in_quotes(deregister_)));
    if (!services.address.empty() && !is_reachable_host(services.address)) {
      return bad_usage(
          fmt::format("-ip {} is not an address that others can connect to", in_quotes(services.address)));
    }
    services.tags = container::split_tags(tags_);
    if (services.address.empty()) services.default_address = ipv4_address_of(own_host_name());
    services.meta_from_all_variables = true;
    rules_.keep_failed = deregister_ == "on-success";
    rules_.keep_failed_earlier = rules_.keep_failed && !cleanup_;
    return {};
  }

  std::vector<std::string> uris_;
  docker::ContainerRules rules_;
  std::string tags_;
  std::string deregister_{"always"};
  std::optional<int> resync_seconds_;
  std::optional<int> unused_;
  bool cleanup_{};
  bool wants_version_{};
  EngineFlags engine_;
  OwnerFlags owner_;
  AgentFlags agent_;
  DaemonFlags daemon_;
};

}  // namespace

std::unique_ptr<Command> registrator_command() { return std::make_unique<RegistratorCommand>(); }

}  // namespace consul_sync::cli
