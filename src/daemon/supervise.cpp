#include "daemon/supervise.h"

#include <cstdlib>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "base/duration.h"
#include "daemon/drain.h"

namespace consul_sync::daemon {
namespace {

class Supervisor {
 public:
  Supervisor(Session& session, Child& child) : session_(session), child_(child) {}

  /// Returns the signal that asked for a stop, if that is why it is over.
  std::optional<Signal> serve() {
    for (auto look_at = Clock::now(); child_.running() && !restart_requested();) {
      if (Clock::now() >= look_at) look_at = freshen_health();
      if (const auto stops = attend(look_at); !stops.empty()) return stops.front();
    }
    return {};
  }

  [[nodiscard]] bool restart_requested() const {
    return session_.count_of(Event::Kind::restart_requested) > 0;
  }

  void finish(Drain& drain) {
    for (;;) {
      if (!child_.running()) drain.skip_delay();
      if (!drain.advance()) return;
      for (const auto signal : attend(drain.next_due())) drain.notice(signal);
    }
  }

  /// The child hears first and alone, so that it can stop its workers in its own way.
  void stop(Signal signal, Duration kill_timeout) {
    const auto deadline = after(Clock::now(), kill_timeout);
    if (child_.running()) {
      session_.log(Severity::info, fmt::format("sending the command {}; it has {} to end",
                                               signal_name(signal.number), format_duration(kill_timeout)));
      child_.forward(signal);
      child_.signal_group(SIGCONT);
    }
    while (child_.running() && Clock::now() < deadline) pass_on(attend(deadline));
    if (!child_.running() && child_.group_alive()) child_.signal_group(SIGTERM);
    // The last of the group need not be our child, so its end may bring no SIGCHLD.
    while (child_.group_alive() && Clock::now() < deadline)
      attend(Clock::now() + std::chrono::milliseconds{20});
    if (!child_.group_alive()) return;

    session_.log(Severity::warning,
                 fmt::format("killing {}: it has not ended within {}",
                             child_.running() ? "the command" : "what the command left behind",
                             format_duration(kill_timeout)));
    child_.signal_group(SIGKILL);
    child_.forward({SIGKILL});  // It may have left its group.
    while (child_.running()) attend(TimePoint::max());
  }

 private:
  /// Waits once. Returns the signals that ask for a stop, and forwards the others.
  std::vector<Signal> attend(TimePoint until) {
    const auto [signals, processes] = session_.wait(until);
    const bool was_running = child_.running();
    for (const auto& change : processes) child_.notice(change);
    if (was_running && !child_.running())
      session_.log(Severity::info, "the command " + describe_end(*child_.end()));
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

  void pass_on(const std::vector<Signal>& signals) const {
    for (const auto signal : signals) child_.forward(signal);
  }

  /// Without watches, health is learnt only at a pass, and a deploy would wait half a minute for `/readyz`.
  TimePoint freshen_health() {
    if (!session_.is_listening()) return TimePoint::max();
    const auto report = session_.report();
    if (!report.watching && !report.agent_error && why_not_ready(report)) session_.syncer().resync();
    return Clock::now() + std::chrono::seconds{1};
  }

  Session& session_;
  Child& child_;
};

}  // namespace

int supervise(Session& session, Child& child, const StopTimes& times) {
  Supervisor supervisor{session, child};
  const auto stop_signal = supervisor.serve();
  const bool restarting = !stop_signal && child.running();
  if (child.running()) {
    session.log(Severity::info,
                (stop_signal ? signal_name(stop_signal->number) : "check_restart") + ": draining");
  }

  Drain drain{session, times.shutdown_delay};
  supervisor.finish(drain);
  supervisor.stop(stop_signal.value_or(Signal{SIGTERM}), times.kill_timeout);
  if (const auto confirmed = drain.outcome(); !confirmed)
    session.log(Severity::error, confirmed.error().message);
  // A supervisor takes a death by SIGTERM for a clean stop, and would not restart us.
  return restarting ? EXIT_FAILURE : child.end()->shell_status();
}

}  // namespace consul_sync::daemon
