#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <malloc.h>

#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/declared.h"
#include "cli/fit.h"
#include "cli/owner_flags.h"
#include "cli/session_flags.h"
#include "daemon/follow.h"

namespace consul_sync::cli {
namespace {

void keep_heap_small() {
  // With an arena for each thread, memory that one has freed is of no use to the others.
  mallopt(M_ARENA_MAX, 1);
  // Left to itself this threshold rises, and each pass's buffers then stay in the heap.
  mallopt(M_MMAP_THRESHOLD, 64 << 10);
}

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
            "for 2s. SIGHUP reads every file again.\n\n"
            "Services stay registered when it exits, so a restart causes no flap, unless --sidecar is given.",
        .examples = {
            {"Follow a directory, with metrics",
             "consul-sync run /etc/consul-sync/services.d --owner edge --listen 127.0.0.1:9180"},
            {"Register for the container next door",
             R"(consul-sync run web.hcl --sidecar --hash-ids --owner "$POD_NAME" --address "$POD_IP")"}}};
  }

  void declare(Flags& flags) override {
    inputs_.declare(flags);
    inputs_.declare_allow_empty(flags);
    owner_.declare_with_adoption(flags);
    session_.declare(flags);
    flags.toggle("sidecar", as_sidecar_,
                 "Tie the services to this process: give them a lease, and drain at the end.");
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    keep_heap_small();
    const auto agent = agent_.config();
    if (!agent) return fail(agent.error());
    const auto options = check_inputs().and_then([&] { return options_with_owner(); });
    if (!options) return fail(options.error());
    if (const auto warning = remote_agent_warning(*agent, options->address)) console.warn(*warning);
    if (session_.shutdown_delay() && !as_sidecar_)
      console.warn("--shutdown-delay has no effect without --sidecar");

    auto settings = session_.settings(owner_.ownership(options->owner), *agent,
                                      as_sidecar_ ? default_lease : Duration{}, console);
    if (!settings) return fail(settings.error());
    auto signals = daemon::Signals::for_a_daemon();
    if (!signals) return fail(signals.error());
    daemon::Session session{connect(*agent), std::move(*signals), std::move(*settings)};
    return daemon::follow(session, follow_settings(*options, *agent)).map([] { return ExitStatus::done; });
  }

 private:
  /// A file that is there and bad may yet be mended. A name that matches nothing is taken for a mistake.
  [[nodiscard]] Result<> check_inputs() const {
    for (const auto& name : inputs_.inputs) {
      if (const auto files = expand_input(inputs_, name); !files) return fail(files.error());
      if (std::error_code problem; name != "-" && !std::filesystem::exists(name, problem))
        return bad_usage(fmt::format("cannot read {}: {}", in_quotes(name), problem.message()));
    }
    return inputs_.require_inputs_and(owner_.given());
  }

  [[nodiscard]] Result<input::Options> options_with_owner() const {
    auto options = inputs_.options(owner_.given());
    if (!options || owner_.given()) return options;
    if (as_sidecar_) return no_default_owner("--sidecar has");
    return input::load(inputs_.inputs.front(), *options).and_then([&](const input::Loaded& loaded) {
      return inputs_.options(loaded.default_owner);
    });
  }

  [[nodiscard]] daemon::FollowSettings follow_settings(const input::Options& options,
                                                       const AgentConfig& agent) const {
    const auto vet = [this, &options, &agent](input::Loaded& loaded) {
      if (!owner_.given() && loaded.default_owner != options.owner) {
        loaded.warnings.push_back(fmt::format(
            "the default owner is now {}; until a restart its services stay with {}, so restart with "
            "--adopt-from {}",
            in_quotes(loaded.default_owner.str()), in_quotes(options.owner.str()), printable(options.owner)));
      }
      return session_.vet(loaded, agent);
    };
    const char* notify_socket = std::getenv("NOTIFY_SOCKET");
    return {.inputs = {{inputs_.inputs.begin(), inputs_.inputs.end()}, options, inputs_.allow_empty, vet},
            .drain_at_exit = as_sidecar_,
            .shutdown_delay = session_.shutdown_delay(),
            .notify_socket = notify_socket != nullptr ? notify_socket : ""};
  }

  InputFlags inputs_;
  OwnerFlags owner_;
  AgentFlags agent_;
  SessionFlags session_;
  bool as_sidecar_{};
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace consul_sync::cli
