#pragma once

#include "probe/prober.h"

namespace consul_sync::probing {

/// Runs script checks as child processes. Exit status 0 is passing, 1 is warning, and any other is critical.
///
/// Capturing a script's output takes a descriptor. Once half of the process's descriptors are in use, further
/// scripts run without that, so scripts that hang cannot make another script or the agent connection fail.
class ScriptProber final : public Prober {
 public:
  [[nodiscard]] bool handles(const Check& check) const override;
  Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& job, const Environment& environment) override;
};

}  // namespace consul_sync::probing
