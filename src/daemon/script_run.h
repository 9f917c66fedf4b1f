#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "daemon/process.h"

namespace consul_sync::daemon {

/// One run of a script, with the start of its output. Destroying it kills whatever is left of the run.
class ScriptRun {
 public:
  static Result<ScriptRun> start(Launch launch, std::size_t max_output);

  ScriptRun(ScriptRun&& other) noexcept = default;
  ScriptRun& operator=(ScriptRun&& other) = delete;
  ~ScriptRun();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Negative once there is no more to read.
  [[nodiscard]] int descriptor() const { return at_end_ ? -1 : pipe_.get(); }

  /// Takes in what has been written, so that the script never blocks on a full pipe. Never waits.
  void read_output();
  [[nodiscard]] std::string output() const;

 private:
  ScriptRun(pid_t pid, Descriptor pipe, std::size_t max_output)
      : pid_(pid), pipe_(std::move(pipe)), max_output_(max_output) {}

  pid_t pid_;
  Descriptor pipe_;
  std::size_t max_output_;
  std::string output_;
  bool truncated_{};
  bool at_end_{};
};

}  // namespace consul_sync::daemon
