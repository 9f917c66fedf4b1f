#pragma once

#include <optional>

#include "base/process.h"
#include "daemon/signals.h"

namespace consul_sync::daemon {

/// The command that `exec` runs.
///
/// It has a process group of its own, so that Ctrl-C reaches only us, and the services can drain before the
/// command is signalled. It is given the terminal when it first tries to use it. When it is suspended, we
/// suspend ourselves too, so that the shell sees the job stop.
class Child {
 public:
  static Result<Child> start(const Launch& launch);

  [[nodiscard]] bool running() const { return !end_; }
  [[nodiscard]] const std::optional<ProcessChange>& end() const { return end_; }
  /// Whether it, or anything that it started and left in its group, is alive.
  [[nodiscard]] bool group_alive() const;

  /// Records the child's end, or follows its suspension. Changes of other processes are ignored.
  void handle(const ProcessChange& change);

  /// Signals the child, or its whole group if the signal is meant for a job.
  void forward(Signal signal) const;
  void signal_group(int number) const;

 private:
  explicit Child(pid_t pid);

  void handle_stop(int signal) const;
  [[nodiscard]] bool has_terminal(pid_t group) const;
  /// Gives the terminal to the group `to` if the group `from` has it. Returns whether it did.
  [[nodiscard]] bool pass_terminal(pid_t from, pid_t to) const;

  pid_t pid_;
  Descriptor terminal_;
  std::optional<ProcessChange> end_;
};

}  // namespace consul_sync::daemon
