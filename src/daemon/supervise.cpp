#include "daemon/supervise.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/signal_names.h"
#include "daemon/drain.h"

namespace consul_sync::daemon {
namespace {

class Supervisor {
 public:
  Supervisor(Daemon& daemon, Child& child) : daemon_(daemon), child_(child) {}

  /// Returns when it is time to drain, with the signal that asked for that if there was one.
  std::optional<Signal> serve() {
    auto resync_at = Clock::now();
    while (child_.running() && daemon_.count_of(Event::Kind::restart_requested) == 0) {
      if (Clock::now() >= resync_at) resync_at = resync_until_ready();
      if (const auto stops = wait(resync_at); !stops.empty()) return stops.front();
    }
    return {};
  }

  void drain(std::optional<Duration> shutdown_delay, std::string reason) {
    drain_.emplace(daemon_, shutdown_delay, std::move(reason));
    for (;;) {
      if (!child_.running()) drain_->skip_delay();
      if (!drain_->advance()) return;
      for (const auto signal : wait(drain_->next_due())) drain_->handle(signal);
    }
  }

  /// At first only the child is signalled, and not its group, so that it can stop its workers in its own way.
  void stop_child(Signal signal, Duration kill_timeout) {
    const auto deadline = after(Clock::now(), kill_timeout);
    if (child_.running()) {
      daemon_.log(LogLevel::info, fmt::format("sending the command {}; it has {} to end",
                                              signal_name(signal.number), format_duration(kill_timeout)));
      child_.forward(signal);
      child_.signal_group(SIGCONT);
    }
    while (child_.running() && Clock::now() < deadline) wait_after_drain(deadline);
    if (!child_.running() && child_.group_alive()) child_.signal_group(SIGTERM);
    // The group's last process need not be our child, so its end may bring no SIGCHLD.
    while (child_.group_alive() && Clock::now() < deadline)
      wait_after_drain(Clock::now() + std::chrono::milliseconds{20});
    if (!child_.group_alive()) return;

    daemon_.log(LogLevel::warning,
                fmt::format("killing {}: it has not ended within {}",
                            child_.running() ? "the command" : "what the command left behind",
                            format_duration(kill_timeout)));
    child_.signal_group(SIGKILL);
    child_.forward({SIGKILL});  // The child may have left its group.
    while (child_.running()) wait_after_drain(TimePoint::max());
  }

 private:
  /// Waits once. Returns the signals that ask for a stop, and forwards the others to the child.
  std::vector<Signal> wait(TimePoint deadline) {
    const auto [signals, processes] = daemon_.wait(deadline);
    const bool was_running = child_.running();
    for (const auto& change : processes) child_.handle(change);
    if (was_running && !child_.running()) {
      const bool has_failed = !drain_ && child_.end()->shell_status() != 0;
      daemon_.log(has_failed ? LogLevel::warning : LogLevel::info,
                  "the command " + describe_end(*child_.end()));
    }
    std::vector<Signal> stops;
    for (const auto signal : signals) {
      if (signal.asks_to_stop()) {
        stops.push_back(signal);
      } else {
        child_.forward(signal);
      }
    }
    return stops;
  }

  /// Waits once, and forwards every signal. A drain that gave up on the agent may be confirmed meanwhile.
  void wait_after_drain(TimePoint deadline) {
    for (const auto signal : wait(std::min(deadline, drain_->next_due()))) child_.forward(signal);
    drain_->advance();
  }

  /// Health is learnt only at a resync, and a deploy is waiting for `/readyz` or systemd. So while the daemon
  /// is not ready, this asks for a resync every second. It returns when it should next be called.
  TimePoint resync_until_ready() {
    if (!daemon_.is_awaited()) return TimePoint::max();
    if (const auto report = daemon_.report(); !report.agent_error && why_not_ready(report)) daemon_.resync();
    return Clock::now() + std::chrono::seconds{1};
  }

  Daemon& daemon_;
  Child& child_;
  std::optional<Drain> drain_;
};

std::string reason_for_drain(const Child& child, const std::optional<Signal>& received) {
  if (!child.running()) return "the command " + describe_end(*child.end());
  return received ? "consul-sync got " + signal_name(received->number) : "a check_restart has fired";
}

}  // namespace

int supervise(Daemon& daemon, Child& child, const StopSettings& settings) {
  Supervisor supervisor{daemon, child};
  const auto received = supervisor.serve();
  const bool restarting = !received && child.running();
  if (child.running())
    daemon.log(LogLevel::info, (received ? signal_name(received->number) : "check_restart") + ": draining");

  daemon.report_stopping();
  supervisor.drain(settings.shutdown_delay, reason_for_drain(child, received));
  const auto signal =
      settings.kill_signal ? Signal{*settings.kill_signal} : received.value_or(Signal{SIGTERM});
  supervisor.stop_child(signal, settings.kill_timeout);
  // A service manager treats a death by SIGTERM as a clean stop, and would not restart us.
  return restarting ? EXIT_FAILURE : child.end()->shell_status();
}

}  // namespace consul_sync::daemon
