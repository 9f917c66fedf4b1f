#pragma once

#include <map>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/posix.h"

namespace consul_sync {

using Environment = std::map<std::string, std::string>;

/// A program to run. It starts as the leader of a new process group, with no signal blocked or ignored, and
/// it is killed if the thread that started it dies.
struct Launch {
  std::vector<std::string> args{};  ///< The first is looked up on `PATH`.
  Environment environment{};        ///< Added to this process's variables, which it overrides.
};

/// Starts a program that shares our standard input, output and error, and waits until it has been loaded.
/// The error is `not_found` if the program does not exist.
Result<pid_t> spawn(const Launch& launch);

/// Starts a program with no input, whose output and errors go to `output`, or nowhere if that is not open.
/// This does not wait for the program to load, which on a stalled file system takes for ever. A program that
/// cannot be run writes the reason to `output` and exits with status 127.
Result<pid_t> spawn_in_background(const Launch& launch, const Descriptor& output);

/// What happened to a child process.
struct ProcessChange {
  enum class Kind { exited, killed, stopped };

  pid_t pid{};
  Kind kind{};
  int number{};  ///< The exit status, or the signal.

  /// `status` is what `waitpid` has stored.
  static ProcessChange from_status(pid_t pid, int status);
  /// The status as a shell reports it: for a signal, 128 plus its number.
  [[nodiscard]] int shell_status() const { return kind == Kind::exited ? number : 128 + number; }
};

/// Returns words such as `exited with 3` or `was killed by SIGSEGV`.
std::string describe_end(const ProcessChange& end);

/// Collects every child of the calling thread that has ended or stopped. The main thread's children include
/// adopted orphans. It never blocks.
std::vector<ProcessChange> reap();

}  // namespace consul_sync
