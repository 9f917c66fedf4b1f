#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/log.h"
#include "daemon/report.h"

namespace consul_sync::daemon {

/// What systemd asks of the process that it has started.
struct SystemdSettings {
  std::string socket{};                ///< A path, or `@` and a name. If it is empty, nothing is sent.
  std::optional<Duration> watchdog{};  ///< systemd kills a process that is silent for this long.

  /// Reads `NOTIFY_SOCKET`, `WATCHDOG_USEC` and `WATCHDOG_PID`.
  static SystemdSettings from_environment();
};

/// Tells systemd that the daemon has started, that its main loop still runs, and that it is stopping.
class SystemdNotifier {
 public:
  SystemdNotifier(SystemdSettings settings, Log log);

  [[nodiscard]] TimePoint next_due() const { return std::min(start_due_, watchdog_due_); }
  /// Sends what is due. `READY=1` is retried until it has been sent.
  void advance(const std::function<Report()>& report, TimePoint now);
  void report_stopping();

  /// Whether systemd is still waiting for the daemon to start.
  [[nodiscard]] bool is_starting() const { return !settings_.socket.empty() && !started_; }

 private:
  void report_start(const Report& report, TimePoint now);
  /// Returns whether the message was sent. Only the first failure is logged.
  bool send(std::string_view state);

  SystemdSettings settings_;
  Log log_;
  TimePoint start_due_{TimePoint::max()};
  TimePoint watchdog_due_{TimePoint::max()};
  bool started_{};
  bool failure_logged_{};
};

}  // namespace consul_sync::daemon
