#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/eventually.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {

struct Command {
  std::vector<std::string> args{};  ///< The first is looked up in PATH.
  /// Added to this process's environment, from which `CONSUL_*` and `NOMAD_*` are first removed.
  std::map<std::string, std::string> env{};
  std::string cwd{};
  std::string input{};  ///< Standard input.
};

struct Finished {
  int status{};  ///< The exit status, or 128 plus the signal that ended it.
  std::string out{};
  std::string err{};
};

/// A child in a process group of its own. The group is killed with this object, and the child also dies with
/// the thread that started it.
class Process {
 public:
  explicit Process(Command command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool running() const;
  void signal(int number) const;

  /// What it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  /// Throws if it is still running after `limit`.
  Finished wait(Duration limit = patience) const;

 private:
  [[nodiscard]] std::optional<int> exit_status() const;

  TempDir streams_;
  pid_t pid_{};
};

inline Finished run(Command command) { return Process{std::move(command)}.wait(); }

bool is_on_path(const std::string& program);

}  // namespace consul_sync::testing
