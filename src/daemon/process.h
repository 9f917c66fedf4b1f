#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "daemon/posix.h"

namespace consul_sync::daemon {

using Environment = std::map<std::string, std::string>;

struct Launch {
  std::vector<std::string> args{};  ///< The first is looked for on `PATH`.
  Environment environment{};        ///< Laid over this process's.
  /// If set, the process writes its output and errors here, has no input, and inherits no other descriptor.
  std::optional<int> output{};
};

/// Starts a process as the leader of a new process group, with no signal blocked or ignored. It is killed if
/// the calling thread dies. A program that does not exist is `not_found`.
Result<pid_t> spawn(const Launch& launch);

/// What became of a child process.
struct ProcessChange {
  enum class Kind { exited, killed, stopped };

  pid_t pid{};
  Kind kind{};
  int number{};  ///< The exit status, or the signal.

  /// As a shell reports it: 128 and up for a signal.
  [[nodiscard]] int shell_status() const { return kind == Kind::exited ? number : 128 + number; }
};

/// `exited with status 3`, `was killed by SIGSEGV`.
std::string describe_end(const ProcessChange& end);

/// Collects every child that has ended or stopped, adopted orphans included. Never waits.
std::vector<ProcessChange> reap();

}  // namespace consul_sync::daemon
