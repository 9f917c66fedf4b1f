#pragma once

#include <set>
#include <vector>

#include "base/log.h"
#include "probe/prober.h"

namespace consul_sync::probing {

/// Runs script checks as child processes. Exit status 0 is passing, 1 is warning, and any other is critical.
///
/// Capturing a script's output takes a descriptor. Once half of the process's descriptors are in use, further
/// scripts run without that, so scripts that hang cannot make another script or the agent connection fail.
///
/// The process may have other children, and its own use for SIGCHLD. So each script is asked for by its
/// process ID, at short intervals.
class ScriptProber final : public Prober {
 public:
  /// `log` is told, once, if the process takes the exit statuses itself.
  explicit ScriptProber(Log log) : log_(std::move(log)) {}
  /// Waits a moment for the scripts that have just been killed, so that they do not stay as zombies.
  ~ScriptProber() override;

  [[nodiscard]] bool handles(const Check& check) const override;
  Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& job) override;
  [[nodiscard]] Wakeup wakeup() const override;
  void advance() override;

 private:
  Log log_;
  std::set<pid_t> running_;
  std::vector<ProcessChange> ended_;  // The last `advance` has collected these.
};

}  // namespace consul_sync::probing
