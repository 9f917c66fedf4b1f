#pragma once

#include <string>
#include <string_view>

#include "daemon/daemon.h"

namespace consul_sync::daemon {

/// Tells systemd when the daemon has started, which is when the agent has answered for every service. A bad
/// file or a refused service does not delay that, or systemd would kill the process that serves the others.
class SystemdNotifier {
 public:
  /// `socket` is the value of `NOTIFY_SOCKET`: a path, or `@` and a name. If it is empty, nothing is sent.
  SystemdNotifier(const Daemon& daemon, std::string socket);

  [[nodiscard]] TimePoint next_due() const { return next_due_; }
  /// Sends `READY=1` once the daemon has started, and retries until that succeeds.
  void advance();
  void report_stopping();

 private:
  /// Returns whether the message was sent. Only the first failure is logged.
  bool send(std::string_view state);

  const Daemon& daemon_;
  std::string socket_;
  TimePoint next_due_;
  bool started_{};
  bool failure_logged_{};
};

}  // namespace consul_sync::daemon
