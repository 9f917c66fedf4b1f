#include <memory>
#include <utility>

#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/daemon_flags.h"
#include "cli/fit.h"
#include "cli/input_flags.h"
#include "cli/owner_flags.h"
#include "cli/target_choice.h"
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
    daemon_.declare_sidecar(flags);
    inputs_.declare_node(flags);
    declare_target(flags, inputs_.given.target);
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    daemon::Signals::handle_while_run_starts();
    prepare_daemon_process(console);
    if (!owner_.given()) return no_default_owner("serve has");
    const auto agent = agent_.config();
    if (!agent) return fail(agent.error());
    const auto node = read_for_agent(inputs_.given, *agent, log_to(console.logger()));
    const auto options = options_for(node);
    if (!options) return fail(options.error());
    const auto lifetime = daemon_.choose_lifetime(*options, owner_, *node, console);
    if (!lifetime) return fail(lifetime.error());
    auto settings =
        daemon_.settings(owner_.ownership(options->owner), *agent, *lifetime, console, options->target);
    if (!settings) return fail(settings.error());
    auto signals = daemon::Signals::for_run();

    EventInbox events;
    settings->sync.on_event = [&](const Event& event) { events.post(event); };
    auto owned = std::make_unique<source::serve::ServeSource>(
        source::serve::Settings{*options,
                                [&](input::Loaded& loaded) { return daemon_.prepare(loaded, *agent); },
                                settings->with_advice},
        events);
    auto& requests = *owned;
    settings->sources.push_back(std::move(owned));

    daemon::Daemon running{std::move(signals), std::move(*settings)};
    requests.attach(running.syncer());
    return daemon_.run(running, options->owner, [&] { return requests.has_ended(); });
  }

 private:
  [[nodiscard]] Result<input::Options> options_for(const std::shared_ptr<source::AgentNode>& node) const {
    auto options = inputs_.options(owner_.given());
    if (!options) return options;

    // One allocation's NOMAD_* variables must not become those of every job.
    options->environment.clear();
    options->find_node_address = [node] {
      node->refresh(TimePoint::clock::now());
      return node->address();
    };
    return options;
  }

  InputFlags inputs_{.given = {.guesses = fields::Guesses::refuse, .allow_streams = false}};
  OwnerFlags owner_;
  AgentFlags agent_;
  DaemonFlags daemon_;
};

}  // namespace

std::unique_ptr<Command> serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace consul_sync::cli
