#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/interface.h"
#include "base/process.h"
#include "consul_sync/check.h"
#include "probe/probe_job.h"

// A probe is one run of a check that this process performs itself, in place of the agent.
// No function here may block, because one thread calls them all.

namespace consul_sync::probing {

struct ProbeResult {
  Health health{};
  std::string output{};
};

/// A probe that has started. Destroying it cancels the probe.
class RunningProbe : public Interface {
 public:
  /// When `poll` should next be called, besides at its prober's wakeup.
  [[nodiscard]] virtual Wakeup wakeup() const = 0;
  /// Returns the result once there is one.
  virtual std::optional<ProbeResult> poll() = 0;
  /// Returns the check's output for a probe that has no result after `timeout`.
  [[nodiscard]] virtual std::string describe_timeout(Duration timeout) const = 0;
};

/// Starts probes of one kind. `ProbeScheduler` decides when, and what their results mean.
class Prober : public Interface {
 public:
  [[nodiscard]] virtual bool handles(const Check& check) const = 0;
  /// The error is `throttled` if too many probes are running. That says nothing about the check.
  virtual Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& job) = 0;

  /// A prober has one wakeup for all its probes. The caller calls `advance` before it polls them.
  [[nodiscard]] virtual Wakeup wakeup() const { return {}; }
  virtual void advance() {}
};

using Probers = std::vector<std::unique_ptr<Prober>>;

}  // namespace consul_sync::probing
