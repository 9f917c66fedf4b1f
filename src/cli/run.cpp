#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/daemon_flags.h"
#include "cli/declared.h"
#include "cli/fit.h"
#include "cli/owner_flags.h"
#include "cli/undeclared.h"
#include "source/background_source.h"
#include "source/files/file_source.h"

namespace consul_sync::cli {
namespace {

class RunCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "run",
        .operands = "INPUT...",
        .summary = "Keep reconciling, and follow edits to the inputs.",
        .description =
            "Keeps the agent's services equal to the inputs, through edits, drift and agent restarts. A file "
            "that turns bad keeps its last good services, and removals wait until the inputs have been still "
            "for 2s, but at most 10s. SIGHUP reads every file again.\n\n"
            "Services stay registered when it exits, so a restart causes no flap, unless --sidecar is given.",
        .examples = {
            {"Follow a directory, with metrics",
             "consul-sync run /etc/consul-sync/services.d --owner edge --listen 127.0.0.1:9180"},
            {"Register this host's containers", "consul-sync run --docker --address 192.0.2.10"},
            {"Register and probe external services",
             "consul-sync run external.d --owner databases --catalog"},
            {"Register for the container next door",
             R"(consul-sync run web.hcl --sidecar --hash-ids --owner "$POD_NAME" --address "$POD_IP")"}}};
  }

  void declare(Flags& flags) override {
    inputs_.declare(flags);
    inputs_.declare_allow_empty(flags);
    flags.option(
        "empty-delay", "DURATION", into(empty_delay_),
        "With --allow-empty, how long a directory must stay empty before its services are removed (2s).");
    inputs_.declare_sources_and_target(flags);
    owner_.declare_with_adoption(flags);
    daemon_.declare(flags);
    daemon_.declare_sidecar(flags);
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    daemon::Signals::handle_while_run_starts();
    prepare_daemon_process(console);

    const auto agent = agent_.config();
    if (!agent) return fail(agent.error());
    const auto node = read_for_agent(inputs_.given, *agent, log_to(console.logger()));
    const auto options = check_inputs().and_then([&] { return options_with_owner(*agent, console); });
    if (!options) return fail(options.error());
    if (const auto admitted = check_roles_have_leases(*options); !admitted) return fail(admitted.error());
    const auto lifetime = daemon_.choose_lifetime(*options, owner_, *node, console);
    if (!lifetime) return fail(lifetime.error());

    auto ownership = owner_.ownership(options->owner);
    ownership.removal_of = removal_of_undeclared(inputs_, owner_.given(), Unmarked::remove,
                                                 std::bind_front(log_to(console.logger()), LogLevel::info));
    auto settings = daemon_.settings(ownership, *agent, *lifetime, console, options->target);
    if (!settings) return fail(settings.error());
    auto signals = daemon::Signals::for_run();
    if (!inputs_.inputs.empty()) settings->sources.push_back(file_source(*options, *agent, node));
    if (inputs_.engine.is_given()) {
      const auto engine = inputs_.engine.address();
      if (!engine) return fail(engine.error());
      settings->sources.push_back(
          follow_engine(*engine, with_agent({options->container_settings()}, options->owner, *agent), node));
    }

    daemon::Daemon running{std::move(signals), std::move(*settings)};
    return daemon_.run(running, options->owner);
  }

 private:
  /// An input that does not exist is a usage error. A bad file is not, because someone may still fix it.
  [[nodiscard]] Result<> check_inputs() const {
    for (const auto& name : inputs_.inputs) {
      if (const auto files = expand_input(inputs_, name); !files) return fail(files.error());
      if (std::error_code problem; name != "-" && !std::filesystem::exists(name, problem))
        return bad_usage(fmt::format("cannot read {}: {}", in_quotes(name), problem.message()));
    }
    return inputs_.require_inputs_and(owner_.given());
  }

  /// With `--lease 0`, no edit of a file could make its roles work, so that is a usage error.
  [[nodiscard]] Result<> check_roles_have_leases(input::Options options) const {
    if (!daemon_.forbids_leases()) return {};
    options.allow_streams = false;
    for (const auto& name : inputs_.inputs) {
      const auto files = expand_input(inputs_, name).value_or(std::vector<std::filesystem::path>{});
      for (const auto& loaded : input::load_all(files, options)) {
        for (const auto& workload : loaded ? loaded->workloads : std::vector<Workload>{}) {
          const bool has_roles = std::ranges::any_of(
              workload.services, [](const Service& service) { return !service.roles.empty(); });
          if (has_roles) return daemon_.admit(workload);
        }
      }
    }
    return {};
  }

  [[nodiscard]] Result<input::Options> options_with_owner(const AgentConfig& agent, Console& console) {
    auto options = inputs_.options(owner_.given());
    if (!options || owner_.given()) return options;
    if (daemon_.is_sidecar()) return no_default_owner("--sidecar has");
    if (inputs_.engine.is_given()) {
      return inputs_.engine.address().and_then([&](const auto& engine) {
        const auto by_default = await_default_owner_of(engine, agent, options->address, console);
        owner_.adopt_from(by_default.former);
        return inputs_.options(by_default.owner);
      });
    }
    return input::load(inputs_.inputs.front(), *options).and_then([&](const input::Loaded& loaded) {
      return require_default_owner(loaded, *options).and_then([&] {
        return inputs_.options(loaded.default_owner);
      });
    });
  }

  [[nodiscard]] std::unique_ptr<source::Source> file_source(const input::Options& options,
                                                            const AgentConfig& agent,
                                                            std::shared_ptr<source::AgentNode> node) const {
    auto settings = file_settings(inputs_, options);
    settings.follow = true;
    settings.empty_delay = empty_delay_.value_or(Duration{});
    // This captures copies, because the thread that calls it may outlive the command.
    settings.prepare = [flags = daemon_, agent, options,
                        owner_is_default = !owner_.given()](input::Loaded& loaded) {
      if (auto allowed = owner_is_default ? require_default_owner(loaded, options) : Result<>{}; !allowed)
        return allowed;
      if (const auto& owner = options.owner; owner_is_default && loaded.default_owner != owner) {
        loaded.warnings.push_back(fmt::format(
            "the default owner is now {}; until a restart its services stay with {}, so restart with "
            "--adopt-from {}",
            in_quotes(loaded.default_owner.str()), in_quotes(owner.str()), printable(owner)));
      }
      return flags.prepare(loaded, agent);
    };
    return std::make_unique<source::BackgroundSource>(
        following_address(std::make_unique<source::FileSource>(std::move(settings)), std::move(node)),
        "input");
  }

  InputFlags inputs_{.given = {.guesses = fields::Guesses::refuse}};
  OwnerFlags owner_;
  AgentFlags agent_;
  DaemonFlags daemon_;
  std::optional<Duration> empty_delay_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace consul_sync::cli
