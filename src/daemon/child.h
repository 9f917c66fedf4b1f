#pragma once

#include <optional>

#include "daemon/process.h"
#include "daemon/signals.h"

namespace consul_sync::daemon {

/// The command that `exec` runs.
///
/// It has a process group of its own, so Ctrl-C reaches us alone and the services can drain before it hears.
/// It is given the terminal only when it tries to use it, and when it is suspended our whole job is.
class Child {
 public:
  static Result<Child> start(const Launch& launch);

  [[nodiscard]] bool running() const { return !end_; }
  [[nodiscard]] const std::optional<ProcessChange>& end() const { return end_; }
  /// Whether it, or anything that it started and left in its group, is alive.
  [[nodiscard]] bool group_alive() const;

  /// Changes of other processes are ignored.
  void notice(const ProcessChange& change);

  void forward(Signal signal) const;
  void signal_group(int number) const;

 private:
  explicit Child(pid_t pid);

  void follow_stop(int signal) const;
  [[nodiscard]] bool has_terminal(pid_t group) const;
  [[nodiscard]] bool pass_terminal(pid_t from, pid_t to) const;

  pid_t pid_;
  Descriptor terminal_;
  std::optional<ProcessChange> end_;
};

}  // namespace consul_sync::daemon
