#include "cli/session_flags.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/fit.h"
#include "model/registration.h"

namespace consul_sync::cli {

void SessionFlags::declare(Flags& flags) {
  const auto read_address = [this](const std::string& text) -> Result<> {
    listen_ = daemon::ListenAddress::parse(text);
    if (!listen_) return expecting("HOST:PORT, such as 127.0.0.1:9180");
    return {};
  };
  const auto read_lease = [this](const std::string& text) -> Result<> {
    if (auto read = into(lease_)(text); !read) return read;
    // Any hiccup would outlast a shorter one, and take healthy services out.
    if (*lease_ != Duration::zero() && *lease_ < std::chrono::seconds{1})
      return expecting("at least 1s, or 0");
    return {};
  };
  flags.heading("Staying in sync");
  flags.option("lease", "DURATION", read_lease,
               "Services turn critical this long after consul-sync is killed (15s under exec and --sidecar). "
               "0 turns it off.");
  flags.option("shutdown-delay", "DURATION", into(shutdown_delay_),
               "In a drain, how long traffic is given to stop (the job's shutdown_delay, or 3s).");
  flags.option("listen", "HOST:PORT", read_address, "Serve /healthz, /readyz, /status and /metrics.");
  flags.toggle("enable-script-checks", enable_script_checks_, "Run script checks here, as this user.");
  flags.option("resync-interval", "DURATION", into_positive(resync_interval_),
               "The time between full passes (2m, or 30s without watches).");
  flags.toggle("no-watch", no_watch_, "Keep no blocking query open; only the full passes find drift.");
  flags.toggle("json", json_, "Changes nothing: there is no result. For the log, see --log-format.");
}

Result<daemon::SessionSettings> SessionFlags::settings(const Ownership& ownership, const AgentConfig& agent,
                                                       Duration usual_lease, Console& console) const {
  daemon::SessionSettings made{.sync = {.owner = ownership.owner,
                                        .adopt = ownership.adopt,
                                        .adopt_from = ownership.adopt_from,
                                        .lease = lease_.value_or(usual_lease),
                                        .resync_interval = resync_interval_,
                                        .watch = !no_watch_,
                                        .logger = console.logger()},
                               .run_scripts = enable_script_checks_,
                               .log = log_to(console.logger()),
                               .denial_note = note_on_denial(agent)};
  if (!listen_) return made;
  auto listener = daemon::Listener::bind(*listen_);
  if (!listener)
    return fail(listener.error().kind, listener.error().message + "; give --listen a free port of this host");
  made.listener = std::move(*listener);
  return made;
}

Result<> SessionFlags::vet(input::Loaded& loaded, const AgentConfig& agent) const {
  for (auto& workload : loaded.workloads) {
    if (enable_script_checks_) {
      run_scripts_locally(workload);
      continue;
    }
    for (const auto& service : workload.services) {
      if (!has_local_script(service)) continue;
      loaded.warnings.push_back(
          invalid(service, fmt::format("warning: service {} has a script check, which will not run without "
                                       "--enable-script-checks",
                                       in_quotes(service.name)))
              .message);
    }
  }
  return fit_namespace(loaded, agent);
}

}  // namespace consul_sync::cli
