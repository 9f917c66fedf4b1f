#include <algorithm>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/free_ports.h"
#include "base/signal_names.h"
#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/daemon_flags.h"
#include "cli/declared.h"
#include "cli/fit.h"
#include "cli/owner_flags.h"
#include "cli/service_flags.h"
#include "cli/undeclared.h"
#include "daemon/supervise.h"
#include "source/background_source.h"
#include "source/exec/exec_source.h"
#include "source/exec/instance.h"
#include "source/snapshot.h"

namespace consul_sync::cli {
namespace {

constexpr Duration default_kill_timeout = std::chrono::seconds{10};

// A shell uses the same statuses.
constexpr ExitStatus command_cannot_run{126};
constexpr ExitStatus command_not_found{127};

/// The services that `exec` keeps registered, and their owner.
struct Instance {
  Owner owner;
  std::vector<input::Loaded> files;
};

source::Sources sources_of(std::vector<input::Loaded> files) {
  source::Sources sources;
  sources.push_back(std::make_unique<source::ExecSource>(std::move(files)));
  return sources;
}

/// The source needs a thread, on which to ask the agent, only if a check probes the node's address.
source::Sources followed_sources_of(std::vector<input::Loaded> files,
                                    const std::shared_ptr<source::AgentNode>& node) {
  if (std::ranges::all_of(files, [](const auto& file) { return file.probed_node_address.empty(); }))
    return sources_of(std::move(files));
  auto fixed = std::make_unique<source::ExecSource>(std::move(files), [node] { return node->address(); });
  source::Sources sources;
  sources.push_back(
      std::make_unique<source::BackgroundSource>(following_address(std::move(fixed), node), "input"));
  return sources;
}

/// Returns advice to add to the error of a command that did not start.
std::string advice_on(const std::string& program, const Error& error) {
  if (error.kind != Error::Kind::not_found) return "; CMD must be a program that this user may execute";
  if (program.find_first_of(" =") != std::string::npos)
    return "; CMD gets no shell, so give each word by itself, or use sh -c '...'";
  std::error_code unknown;
  const bool is_here = std::filesystem::exists(program, unknown);
  if (program.find('/') != std::string::npos) return is_here ? "; check the interpreter in its #! line" : "";
  return is_here ? "; it is not on PATH, so write " + in_quotes("./" + program) : "; it is not on PATH";
}

class ExecCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "exec",
        .operands = "[INPUT] -- CMD...",
        .summary = "Keep services registered while a command lives.",
        .description =
            "Starts CMD, even if Consul is down, and keeps its services registered under a lease. On SIGTERM "
            "or SIGINT it deregisters them, waits the shutdown delay, and only then signals CMD. Other "
            "signals are forwarded. It ends with CMD's status.\n\n"
            "A job's dynamic ports get free numbers, which CMD finds in NOMAD_PORT_label. The default owner "
            "is exec:NAME/ADDRESS:PORTS.",
        .examples = {{"One service, with an HTTP check",
                      "consul-sync exec --name web --port 8080 --check-http /health -- ./server"},
                     {"A job's services, on free ports",
                      R"(consul-sync exec web.nomad -- sh -c 'exec ./server --port "$NOMAD_PORT_http"')"}}};
  }

  void declare(Flags& flags) override {
    flags.trailing(command_);
    flags.refuse(
        "catalog",
        "exec cannot use --catalog: the catalog has no leases, so a service would stay after exec is killed");
    service_.declare(flags);
    daemon_.declare(flags);
    const auto read_signal = [this](const std::string& text) -> Result<> {
      stop_signal_ = parse_signal(text);
      if (!stop_signal_) return expecting("a signal, such as SIGQUIT");
      return {};
    };
    flags.option(
        "stop-signal", "SIGNAL", read_signal,
        "The signal that CMD gets after the drain (the job's kill_signal, or the one that exec got).");
    flags.option("kill-timeout", "DURATION", into(kill_timeout_),
                 "How long CMD has to end once it is signalled (the job's kill_timeout, or 10s).");
    inputs_.declare(flags);
    inputs_.declare_allow_empty(flags);
    owner_.declare_with_adoption(flags);
    agent_.declare(flags);
  }

  // Everything that can be refused is checked before the child starts. The child starts before the daemon, so
  // that a command which cannot run registers nothing.
  Result<ExitStatus> run(Console& console) override {
    daemon::Signals::handle_while_exec_starts();
    prepare_daemon_process(console);
    const auto agent = check_usage().and_then([&] { return agent_.config(); });
    if (!agent) return fail(agent.error());
    const auto node = read_for_agent(inputs_.given, *agent, log_to(console.logger()));
    auto instance = require_own_address(*node, inputs_.given).and_then([&] { return read_instance(); });
    if (!instance) return fail(instance.error());
    auto environment = prepare(*instance, *agent, console).and_then([&] {
      return source::instance_environment(instance->files, instance->owner);
    });
    if (!environment) return fail(environment.error());
    const auto stop = stop_settings(*instance, console);
    auto ownership = owner_.ownership(instance->owner);
    ownership.removal_of = removal_of_undeclared(inputs_, owner_.given(), Unmarked::remove,
                                                 std::bind_front(log_to(console.logger()), LogLevel::info));
    auto settings = daemon_.settings(ownership, *agent, Lifetime::end_with_process, console);
    if (!settings) return fail(settings.error());
    // Watches take two more connections, and an agent allows only 200 for all the processes of a host.
    settings->sync.watch = false;
    settings->notice_loss_soon = true;
    settings->ready_needs_health = true;
    settings->sources = followed_sources_of(std::move(instance->files), node);
    auto signals = daemon::Signals::for_exec();

    auto child = daemon::Child::start({command_, std::move(*environment)});
    if (!child) {
      console.error(child.error().message + advice_on(command_.front(), child.error()));
      return child.error().kind == Error::Kind::not_found ? command_not_found : command_cannot_run;
    }
    daemon::Daemon running{std::move(signals), std::move(*settings)};
    const int status = supervise(running, *child, stop);
    if (const auto removed = running.confirm_removals(); !removed)
      running.log(LogLevel::error, with_purge_advice(removed.error(), instance->owner).message);
    return static_cast<ExitStatus>(status);
  }

 private:
  [[nodiscard]] Result<> check_usage() const {
    if (command_.empty())
      return bad_usage("a command is needed after --, as in: exec --name web -- ./server");
    if (inputs_.inputs.empty()) return {};
    if (inputs_.inputs.size() > 1)
      return bad_usage("exec takes one INPUT; the command and its words go after --");
    if (const auto flag = service_.any_given()) {
      return bad_usage(fmt::format("{} is for a service without a file, and {} is given as one", *flag,
                                   in_quotes(inputs_.inputs.front())));
    }
    return inputs_.require_inputs_and(owner_.given());
  }

  // The default owner contains the ports, and a job's allocation ID is derived from the owner. So without
  // --owner, the input is read once to find the owner and once more with it. The owner is part of each
  // ID, so the first reading does without the node's address, which the agent may or may not tell.
  [[nodiscard]] Result<Instance> read_instance() const {
    FreePorts ports;
    auto owner = owner_.given();
    if (!owner) {
      auto without_agent = inputs_;
      without_agent.given.find_node_address = {};
      const auto first = read_files(without_agent, owner, ports);
      if (!first) return fail(first.error());
      if (const auto allowed = require_default_owner(first->front(), inputs_.given); !allowed)
        return fail(allowed.error());
      owner = source::instance_owner(first->front(), inputs_.given.address);
    }
    return read_files(inputs_, owner, ports).map([&](auto files) {
      return Instance{*owner, std::move(files)};
    });
  }

  [[nodiscard]] Result<std::vector<input::Loaded>> read_files(const InputFlags& flags,
                                                              const std::optional<Owner>& owner,
                                                              FreePorts& ports) const {
    if (flags.inputs.empty()) {
      auto unlabelled = flags;
      unlabelled.given.ports.clear();
      return unlabelled.options(owner)
          .and_then([&](const auto&) { return service_.load(flags.given); })
          .map([](input::Loaded loaded) { return std::vector{std::move(loaded)}; });
    }
    auto options = flags.options(owner);
    if (!options) return fail(options.error());
    options->pick_port = [&](const auto& group, const auto& label) { return ports.pick(group, label); };
    const auto paths = expand_input(flags, flags.inputs.front());
    if (!paths) return fail(paths.error());
    std::vector<input::Loaded> files;
    for (auto& loaded : input::load_linked(*paths, *options)) {
      if (!loaded) return fail(loaded.error());
      files.push_back(std::move(*loaded));
    }
    return files;
  }

  /// Prints the inputs' warnings, and fails if the daemon would refuse any of the inputs.
  [[nodiscard]] Result<> prepare(Instance& instance, const AgentConfig& agent, Console& console) const {
    for (auto& file : instance.files) {
      if (auto prepared = daemon_.prepare(file, agent); !prepared) return bad_usage(prepared.error().message);
      for (const auto& warning : std::exchange(file.warnings, {})) console.warn(warning);
      for (const auto& group : std::exchange(file.filtered, {})) console.note(group.message);
    }
    const auto errors = source::take_snapshot(sources_of(instance.files), instance.owner).failures;
    if (!errors.empty()) return bad_usage(errors.begin()->second);
    return {};
  }

  /// Flags come first, and then what the jobs say. Of several jobs' timeouts, the longest applies.
  [[nodiscard]] daemon::StopSettings stop_settings(const Instance& instance, Console& console) const {
    std::optional<int> kill_signal;
    std::optional<Duration> kill_timeout;
    for (const auto& file : instance.files) {
      for (const auto& warning : file.stop_warnings) console.warn(warning);
      if (!stop_signal_ && kill_signal && file.kill_signal && kill_signal != file.kill_signal) {
        console.warn(fmt::format("the job {} asks to be stopped with {}, but the command will get {}",
                                 in_quotes(file.name), signal_name(*file.kill_signal),
                                 signal_name(*kill_signal)));
      }
      if (!kill_signal) kill_signal = file.kill_signal;
      kill_timeout = std::max(kill_timeout, file.kill_timeout);
    }
    return {.shutdown_delay = daemon_.shutdown_delay(),
            .kill_signal = stop_signal_ ? stop_signal_ : kill_signal,
            .kill_timeout = kill_timeout_.value_or(kill_timeout.value_or(default_kill_timeout))};
  }

  std::vector<std::string> command_;
  InputFlags inputs_{.given = {.guesses = fields::Guesses::refuse, .runs_tasks = true}};
  ServiceFlags service_;
  OwnerFlags owner_;
  AgentFlags agent_;
  DaemonFlags daemon_;
  std::optional<int> stop_signal_;
  std::optional<Duration> kill_timeout_;
};

}  // namespace

std::unique_ptr<Command> exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace consul_sync::cli
