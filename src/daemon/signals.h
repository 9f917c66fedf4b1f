#pragma once

#include <csignal>
#include <vector>

#include "base/process.h"

namespace consul_sync::daemon {

struct Signal {
  int number{};
  bool from_terminal{};  ///< Such a signal is meant for a whole process group, and not for one process.

  [[nodiscard]] bool asks_to_stop() const { return number == SIGTERM || number == SIGINT; }
};

/// Delivers signals through a descriptor. They stay blocked until the process ends, so that a late one cannot
/// change the exit status. Every other thread must block them too, as a `quiet_thread` does.
class Signals {
 public:
  /// Catches SIGTERM, SIGINT, SIGHUP and SIGCHLD.
  static Signals for_run();
  /// Catches every signal that can come from outside the process.
  static Signals for_exec();

  // These set how signals are handled before that, while the command may be blocked on its input. Nothing
  // is registered yet, so SIGTERM and SIGINT end the process at once, even if it is PID 1.
  /// The exit status is 0. SIGHUP is ignored.
  static void handle_while_run_starts();
  /// The exit status is 128 plus the signal. SIGHUP, SIGUSR1 and SIGUSR2 are ignored: there is no child yet.
  static void handle_while_exec_starts();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

  /// Returns the signals that have arrived. It never blocks.
  std::vector<Signal> take();

 private:
  /// Throws `std::system_error` if the process is out of descriptors, as `Notifier` does.
  explicit Signals(const sigset_t& signals);

  Descriptor descriptor_;
};

}  // namespace consul_sync::daemon
