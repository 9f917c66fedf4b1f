#pragma once

#include <csignal>
#include <string>
#include <utility>
#include <vector>

#include "daemon/posix.h"

namespace consul_sync::daemon {

struct Signal {
  int number{};
  bool from_terminal{};  ///< Such a signal is meant for a whole job, and not for one process.

  [[nodiscard]] bool asks_to_stop() const { return number == SIGTERM || number == SIGINT; }
};

/// `SIGTERM`.
std::string signal_name(int number);

/// Turns signals into input. They stay blocked for good, so that a late one cannot change the exit status.
/// Make it before any thread that does not block them itself.
class Signals {
 public:
  /// SIGTERM, SIGINT, SIGHUP and SIGCHLD.
  static Result<Signals> for_a_daemon();
  /// Every signal that can come from outside the process.
  static Result<Signals> for_a_parent();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

  /// Those that have arrived. Never waits.
  std::vector<Signal> take();

 private:
  explicit Signals(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}
  static Result<Signals> catching(const sigset_t& signals);

  Descriptor descriptor_;
};

}  // namespace consul_sync::daemon
