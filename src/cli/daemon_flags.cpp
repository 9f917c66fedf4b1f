#include "cli/daemon_flags.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

#include <fmt/format.h>
#include <malloc.h>

#include "base/text.h"
#include "cli/advice.h"
#include "cli/agent_flags.h"
#include "cli/declared.h"
#include "cli/fit.h"
#include "cli/target_choice.h"
#include "daemon/presence.h"
#include "daemon/run_loop.h"
#include "model/marks.h"
#include "model/registration.h"

namespace consul_sync::cli {
namespace {

std::string new_instance_mark() {
  std::random_device random;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return marks::instance_mark(std::chrono::duration_cast<std::chrono::microseconds>(now),
                              fmt::format("{:08x}", random()));
}

/// The rule of a process whose services end with it. It replaces the earlier processes of its own kind, which
/// have instance marks. Any other service may be one that a `run` of the same owner declares.
std::function<Removal(const Service&)> sparing_a_live_run(const Ownership& ownership,
                                                          const AgentConfig& agent) {
  return [ownership, agent](const Service& registered) {
    if (!marks::value_of(registered, marks::instance_key).empty()) return Removal::now;
    if (daemon::is_present(ownership.owner, agent, Lifetime::outlive_process)) return Removal::never;
    return ownership.removal(registered);
  };
}

}  // namespace

void DaemonFlags::declare(Flags& flags) {
  const auto read_address = [this](const std::string& text) -> Result<> {
    listen_ = daemon::ListenAddress::parse(text);
    if (!listen_) return expecting("HOST:PORT, such as 127.0.0.1:9180");
    return {};
  };
  const auto read_lease = [this](const std::string& text) -> Result<> {
    if (auto read = into(lease_)(text); !read) return read;
    // A shorter lease would lapse at any brief delay, and take healthy services out of traffic.
    if (*lease_ != Duration::zero() && *lease_ < std::chrono::seconds{1})
      return expecting("at least 1s, or 0");
    return {};
  };
  flags.heading("Staying in sync");
  flags.option("lease", "DURATION", read_lease,
               "Services turn critical this long after consul-sync is killed (15s under exec and --sidecar, "
               "and for a service with roles). "
               "0 turns it off.");
  flags.option("shutdown-delay", "DURATION", into(shutdown_delay_),
               "In a drain, how long traffic is given to stop (the job's shutdown_delay, or 3s).");
  flags.option("listen", "HOST:PORT", read_address, "Serve /healthz, /readyz, /status and /metrics.");
  flags.toggle("enable-script-checks", enable_script_checks_,
               "Run script checks and roles' commands here, as this user.");
  flags.option("resync-interval", "DURATION", into_positive(resync_interval_),
               "The time between full comparisons with the agent (2m, or 30s without watches). With --listen "
               "it is at most 8s.");
  flags.toggle(
      "no-watch", no_watch_,
      "Keep no blocking query open, so that only full comparisons find drift. exec never keeps one.");
}

void DaemonFlags::declare_sidecar(Flags& flags) {
  flags.toggle("sidecar", as_sidecar_,
               "Tie the services to this process: give them a lease, and drain at the end.");
}

Result<Lifetime> DaemonFlags::choose_lifetime(const input::Options& options, const OwnerFlags& owner,
                                              source::AgentNode& node, Console& console) const {
  if (shutdown_delay_ && !as_sidecar_) console.warn("--shutdown-delay has no effect without --sidecar");
  if (options.wants_external()) {
    if (as_sidecar_ || lease_ > Duration::zero())
      return bad_usage("--sidecar and --lease cannot go with --catalog, because the catalog has no leases");
    return owner.check_fit_for_catalog().map([] { return Lifetime::elected; });
  }
  if (as_sidecar_) return require_own_address(node, options).map([] { return Lifetime::end_with_process; });
  warn_of_remote_agent(node, options, console);
  return Lifetime::outlive_process;
}

Result<daemon::DaemonSettings> DaemonFlags::settings(const Ownership& ownership, const AgentConfig& agent,
                                                     Lifetime lifetime, Console& console,
                                                     TargetKind target) const {
  const bool tied = lifetime == Lifetime::end_with_process;
  const auto logger = console.logger();
  daemon::DaemonSettings made{
      .sync = {.owner = ownership.owner,
               .adopt = ownership.adopt,
               .adopt_from = ownership.adopt_from,
               .lease = lease_.value_or(tied ? default_lease : Duration{}),
               .resync_interval = resync_interval_,
               .watch = !no_watch_,
               .logger = logger,
               .instance = tied ? new_instance_mark() : "",
               .removal_of = tied ? sparing_a_live_run(ownership, agent) : ownership.removal_of,
               .run_scripts = enable_script_checks_},
      .systemd = daemon::SystemdSettings::from_environment(),
      .presence = daemon::announce_presence(ownership.owner, agent, lifetime, log_to(logger)),
      .log = log_to(logger),
      .dropped_log_lines = [&console] { return console.dropped_lines(); },
      .with_advice = [](std::string message,
                        Remedy remedy) { return with_advice(std::move(message), remedy); },
      .denial_note = note_on_denial(agent)};
  made.admit = [flags = *this](const Workload& workload) { return flags.admit(workload); };
  if (const auto chosen = set_target(made, agent, target); !chosen) return fail(chosen.error());
  if (!listen_) return made;
  auto listener = daemon::Listener::bind(*listen_);
  if (!listener)
    return fail(listener.error().kind, listener.error().message + "; give --listen a free port of this host");
  made.listener = std::move(*listener);
  return made;
}

Result<ExitStatus> DaemonFlags::run(daemon::Daemon& running, const Owner& owner,
                                    std::function<bool()> input_has_ended) const {
  const auto stopped = run_until_stopped(running, {as_sidecar_, shutdown_delay_, std::move(input_has_ended)});
  if (!stopped) return fail(with_purge_advice(stopped.error(), owner));
  return ExitStatus::done;
}

Result<> DaemonFlags::admit(const Workload& workload) const {
  for (const auto& service : workload.services) {
    const auto refuse = [&](std::string_view why) {
      return fail(invalid(service, fmt::format("service {} {}", in_quotes(service.name), why)));
    };
    if (!service.roles.empty() && forbids_leases()) {
      return refuse(
          "has roles, which need a lease so that they cannot outlive this process; leave out --lease 0");
    }
    if (enable_script_checks_) continue;
    const auto has_command = [](const auto& probed) {
      return std::holds_alternative<LocalScriptProbe>(probed.probe);
    };
    if (std::ranges::any_of(service.roles, has_command))
      return refuse("has a role that runs a command, which needs --enable-script-checks");
    if (has_local_script(service))
      return refuse("has a script check, which nothing would run; give --enable-script-checks");
  }
  return {};
}

Result<> DaemonFlags::prepare(input::Loaded& loaded, const AgentConfig& agent) const {
  // A container's script is never run here.
  const bool runs_scripts = enable_script_checks_ && loaded.kind != input::Loaded::Kind::containers;
  for (auto& workload : loaded.workloads) {
    if (auto admitted = admit(workload); !admitted) return admitted;
    if (runs_scripts) run_scripts_locally(workload);
  }
  return prepare_for_agent(loaded, agent);
}

void prepare_daemon_process(Console& console) {
  // By default each thread gets its own arena. That reserves 64 MiB of address space, and memory that one
  // thread has freed is of no use to the others.
  mallopt(M_ARENA_MAX, 1);
  // By default this threshold rises, and the buffers of each resync then stay in the heap.
  mallopt(M_MMAP_THRESHOLD, 64 << 10);
  // Small freed blocks are then merged at once, so that a resync can use their space again.
  mallopt(M_MXFAST, 0);
  console.queue_messages();
}

Error with_purge_advice(Error error, const Owner& owner) {
  error.message += fmt::format("; to remove what may be left, run `consul-sync purge --owner {} --yes`",
                               in_quotes(owner.str()));
  return error;
}

}  // namespace consul_sync::cli
