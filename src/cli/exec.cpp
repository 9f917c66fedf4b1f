#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/declared.h"
#include "cli/fit.h"
#include "cli/owner_flags.h"
#include "cli/service_flags.h"
#include "cli/session_flags.h"
#include "daemon/drain.h"
#include "daemon/free_ports.h"
#include "daemon/instance.h"
#include "daemon/supervise.h"

namespace consul_sync::cli {
namespace {

constexpr Duration default_kill_timeout = std::chrono::seconds{10};

// As a shell has them.
constexpr ExitStatus command_cannot_run{126};
constexpr ExitStatus command_not_found{127};

/// What `exec` is to keep registered.
struct Instance {
  Owner owner;
  std::vector<input::Loaded> files;
};

Result<> declare_instance(Instance instance, daemon::Session& session) {
  for (auto& file : instance.files) {
    for (auto& workload : file.workloads) {
      if (auto set = session.declarations().set(std::move(workload), file.child_environment); !set)
        return set;
    }
  }
  session.syncer().restored();
  session.set_inputs({.whole = true});
  return {};
}

/// What to do about a command that did not start.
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
    service_.declare(flags);
    session_.declare(flags);
    flags.option("kill-timeout", "DURATION", into(kill_timeout_),
                 "How long CMD has to end once it is signalled (10s).");
    inputs_.declare(flags);
    inputs_.declare_allow_empty(flags);
    owner_.declare_with_adoption(flags);
    agent_.declare(flags);
  }

  // All that can be refused is refused before the child starts. And it starts before the syncer does, so that
  // a command which cannot run registers nothing.
  Result<ExitStatus> run(Console& console) override {
    const auto agent = check_usage().and_then([&] { return agent_.config(); });
    if (!agent) return fail(agent.error());
    auto instance = read_instance();
    if (!instance) return fail(instance.error());
    auto environment = vet(*instance, *agent, console).and_then([&] {
      return daemon::instance_environment(instance->files, instance->owner);
    });
    if (!environment) return fail(environment.error());
    auto settings = session_.settings(owner_.ownership(instance->owner), *agent, default_lease, console);
    if (!settings) return fail(settings.error());
    settings->ready_needs_health = true;
    auto signals = daemon::Signals::for_a_parent();
    if (!signals) return fail(signals.error());

    auto child = daemon::Child::start({command_, std::move(*environment)});
    if (!child) {
      console.error(child.error().message + advice_on(command_.front(), child.error()));
      return child.error().kind == Error::Kind::not_found ? command_not_found : command_cannot_run;
    }
    const auto times = stop_times(*instance);
    daemon::Session session{connect(*agent), std::move(*signals), std::move(*settings)};
    return declare_instance(std::move(*instance), session).map([&] {
      return static_cast<ExitStatus>(daemon::supervise(session, *child, times));
    });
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

  // The default owner holds the ports, and a job's allocation ID comes from the owner: so it is read twice.
  [[nodiscard]] Result<Instance> read_instance() const {
    daemon::FreePorts ports;
    auto owner = owner_.given();
    if (!owner) {
      const auto first = read_files(owner, ports);
      if (!first) return fail(first.error());
      owner = daemon::instance_owner(first->front(), inputs_.given.address);
    }
    return read_files(owner, ports).map([&](auto files) { return Instance{*owner, std::move(files)}; });
  }

  [[nodiscard]] Result<std::vector<input::Loaded>> read_files(const std::optional<Owner>& owner,
                                                              daemon::FreePorts& ports) const {
    if (inputs_.inputs.empty()) {
      auto unlabelled = inputs_;
      unlabelled.given.ports.clear();
      return unlabelled.options(owner)
          .and_then([&](const auto&) { return service_.load(inputs_.given); })
          .map([](input::Loaded loaded) { return std::vector{std::move(loaded)}; });
    }
    auto options = inputs_.options(owner);
    if (!options) return fail(options.error());
    options->pick_port = [&](const auto& group, const auto& label) { return ports.pick(group, label); };
    const auto paths = expand_input(inputs_, inputs_.inputs.front());
    if (!paths) return fail(paths.error());
    std::vector<input::Loaded> files;
    for (auto& loaded : input::load_linked(*paths, *options)) {
      if (!loaded) return fail(loaded.error());
      files.push_back(std::move(*loaded));
    }
    return files;
  }

  [[nodiscard]] Result<> vet(Instance& instance, const AgentConfig& agent, Console& console) const {
    if (const auto warning = remote_agent_warning(agent, inputs_.given.address)) console.warn(*warning);
    std::vector<Workload> workloads;
    for (auto& file : instance.files) {
      if (auto vetted = session_.vet(file, agent); !vetted) return vetted;
      for (const auto& warning : file.warnings) console.warn(warning);
      for (const auto& group : file.filtered) console.note(group.message);
      workloads.insert(workloads.end(), file.workloads.begin(), file.workloads.end());
    }
    return resolve_all(std::move(workloads), instance.owner).map([](const Desired&) {});
  }

  [[nodiscard]] daemon::StopTimes stop_times(const Instance& instance) const {
    std::optional<Duration> declared;
    for (const auto& file : instance.files) declared = std::max(declared, file.shutdown_delay);
    return {session_.shutdown_delay().value_or(declared.value_or(daemon::default_shutdown_delay)),
            kill_timeout_.value_or(default_kill_timeout)};
  }

  std::vector<std::string> command_;
  InputFlags inputs_;
  ServiceFlags service_;
  OwnerFlags owner_;
  AgentFlags agent_;
  SessionFlags session_;
  std::optional<Duration> kill_timeout_;
};

}  // namespace

std::unique_ptr<Command> exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace consul_sync::cli
