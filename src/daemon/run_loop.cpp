#include "daemon/run_loop.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <string>

#include <malloc.h>
#include <unistd.h>

#include "base/signal_names.h"
#include "daemon/drain.h"

namespace consul_sync::daemon {
namespace {

constexpr auto trim_interval = std::chrono::seconds{1};

/// Parsing and resyncs need several times the memory that is kept, and the allocator would not return it.
/// Returning it takes longer with a larger heap, so that is done only after work which may have freed much.
void trim_after_work(std::clock_t& cpu_time_at_last_trim) {
  constexpr std::clock_t least_work = CLOCKS_PER_SEC / 100;
  if (std::clock() - cpu_time_at_last_trim < least_work) return;
  malloc_trim(0);
  cpu_time_at_last_trim = std::clock();
}

/// Returns the cause, for the log.
std::string wait_for_stop(Daemon& daemon, const RunSettings& settings) {
  std::clock_t cpu_time_at_last_trim{};
  for (auto trim_at = Clock::now();;) {
    if (settings.input_has_ended && settings.input_has_ended()) return "the end of input";
    if (Clock::now() >= trim_at) {
      trim_after_work(cpu_time_at_last_trim);
      trim_at = Clock::now() + trim_interval;
    }
    for (const auto signal : daemon.wait(trim_at).signals) {
      // Ctrl-C reaches the parent too, which may still want to drain its workloads before it ends our input.
      if (signal.number == SIGINT && settings.input_has_ended && isatty(STDIN_FILENO) == 0) {
        daemon.log(LogLevel::info,
                   "SIGINT is left to the parent process; the end of input or SIGTERM ends this one");
        continue;
      }
      if (signal.asks_to_stop()) return signal_name(signal.number);
      daemon.log(LogLevel::info, "SIGHUP: reading every input again");
      daemon.reload();
      daemon.resync();
    }
  }
}

}  // namespace

Result<> run_until_stopped(Daemon& daemon, const RunSettings& settings) {
  const auto cause = wait_for_stop(daemon, settings);
  daemon.report_stopping();
  if (!settings.drain_at_exit) {
    const auto services = daemon.report().services;
    // Whoever reads the next line may start another process at once.
    daemon.stop_syncing();
    daemon.log(LogLevel::info,
               cause + ": exiting, and leaving the services for the next run or `consul-sync purge`");
    const auto has_roles = [](const ServiceStatus& service) { return !service.roles.empty(); };
    if (std::ranges::any_of(services, has_roles)) {
      daemon.log(LogLevel::warning,
                 "a service that has roles gets no traffic once its lease lapses, so start consul-sync again "
                 "at once");
    }
    return {};
  }

  daemon.log(LogLevel::info, cause + ": draining");
  Drain drain{daemon, settings.shutdown_delay, "consul-sync got " + cause};
  while (drain.advance()) {
    for (const auto signal : daemon.wait(drain.next_due()).signals) drain.handle(signal);
  }
  return daemon.confirm_removals();
}

}  // namespace consul_sync::daemon
