#pragma once

#include "probe/prober.h"
#include "probe/script/own_children.h"

namespace consul_sync::probing {

/// Runs script checks as child processes. Exit status 0 is passing, 1 is warning, and any other is critical.
///
/// Capturing a script's output takes a descriptor. Once half of the process's descriptors are in use, further
/// scripts run without that, so scripts that hang cannot make another script or the agent connection fail.
class ScriptProber final : public Prober {
 public:
  /// Each script is added to `children`. Without that, the caller must reap every child of the process.
  explicit ScriptProber(OwnChildren* children = nullptr) : children_(children) {}

  [[nodiscard]] bool handles(const Check& check) const override;
  Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& job, const Environment& environment) override;

 private:
  OwnChildren* children_;
};

}  // namespace consul_sync::probing
