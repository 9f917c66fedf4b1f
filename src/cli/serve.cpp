#include <memory>
#include <utility>

#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/daemon_flags.h"
#include "cli/fit.h"
#include "cli/input_flags.h"
#include "cli/owner_flags.h"
#include "cli/target_choice.h"
#include "daemon/run_loop.h"
#include "source/serve/serve_source.h"

namespace consul_sync::cli {
namespace {

class ServeCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "serve",
        .operands = "--owner OWNER",
        .summary = "Keep a parent program's services registered, over JSON-RPC.",
        .description =
            "Reads JSON-RPC 2.0 requests from standard input, one a line, and writes replies and events to "
            "standard output. The methods are the library's calls, such as set, restored, update_ttl, "
            "wait_synced and drain. docs/embedding.md lists them.\n\n"
            "At the end of input it exits, and the services stay registered, unless --sidecar is given.",
        .examples = {{"As the child of a node agent, whose services fail 30s after it dies",
                      "consul-sync serve --owner node-agent --lease 30s"}}};
  }

  void declare(Flags& flags) override {
    owner_.declare_with_adoption(flags);
    daemon_.declare(flags);
    flags.toggle("sidecar", as_sidecar_,
                 "Tie the services to this process: give them a lease, and drain at the end.");
    inputs_.declare_node(flags);
    declare_catalog(flags, inputs_.given.for_catalog);
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    daemon::Signals::handle_while_run_starts();
    prepare_daemon_process(console);
    if (!owner_.given()) return no_default_owner("serve has");
    const auto agent = agent_.config();
    if (!agent) return fail(agent.error());
    const auto options = options_for(*agent, console);
    if (!options) return fail(options.error());
    const auto lifetime = options->for_catalog ? Lifetime::elected
                          : as_sidecar_        ? Lifetime::end_with_process
                                               : Lifetime::outlive_process;
    auto settings = daemon_.settings(owner_.ownership(options->owner), *agent, lifetime, console);
    if (!settings) return fail(settings.error());
    auto signals = daemon::Signals::for_run();
    if (!signals) return fail(signals.error());
    if (options->for_catalog) {
      raise_descriptor_limit();
      settings->target = CatalogConfig{*agent};
      settings->sync.watch = false;
    }

    EventInbox events;
    settings->sync.on_event = [&](const Event& event) { events.post(event); };
    // The requests go straight to the syncer, so it is the syncer that must run their scripts.
    settings->sync.run_scripts = !std::exchange(settings->probers, {}).empty();
    auto owned = std::make_unique<source::serve::ServeSource>(
        source::serve::Settings{*options,
                                [&](input::Loaded& loaded) { return daemon_.prepare(loaded, *agent); },
                                settings->with_advice},
        events);
    auto& requests = *owned;
    settings->sources.push_back(std::move(owned));

    daemon::Daemon running{std::move(*signals), std::move(*settings)};
    requests.attach(running.syncer());
    const auto stopped =
        run_until_stopped(running, {.drain_at_exit = as_sidecar_,
                                    .shutdown_delay = daemon_.shutdown_delay(),
                                    .input_has_ended = [&] { return requests.has_ended(); }});
    if (!stopped) return fail(with_purge_advice(stopped.error(), options->owner));
    return ExitStatus::done;
  }

 private:
  Result<input::Options> options_for(const AgentConfig& agent, Console& console) {
    const auto node = read_for_agent(inputs_.given, agent, log_to(console.logger()));
    auto options = inputs_.options(owner_.given());
    if (!options) return options;
    if (auto fits = check_target(*options, *node, agent, console); !fits) return fail(fits.error());
    // One allocation's NOMAD_* variables must not become those of every job.
    options->environment.clear();
    options->find_node_address = [node] {
      node->refresh(TimePoint::clock::now());
      return node->address();
    };
    return options;
  }

  Result<> check_target(const input::Options& options, source::AgentNode& node, const AgentConfig& agent,
                        Console& console) const {
    if (options.for_catalog) {
      if (as_sidecar_ || daemon_.asks_for_leases())
        return bad_usage("--sidecar and --lease cannot go with --catalog, because the catalog has no leases");
      return owner_.check_fit_for_catalog().and_then([&] { return check_fit_for_catalog(agent); });
    }
    if (as_sidecar_) return require_own_address(node, options);
    if (const auto warning = remote_agent_warning(agent, options.address)) console.warn(*warning);
    return {};
  }

  InputFlags inputs_{.given = {.guesses = fields::Guesses::refuse, .allow_streams = false}};
  OwnerFlags owner_;
  AgentFlags agent_;
  DaemonFlags daemon_;
  bool as_sidecar_{};
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace consul_sync::cli
