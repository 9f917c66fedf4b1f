#pragma once

#include "probe/network/probe_threads.h"
#include "probe/prober.h"

namespace consul_sync::probing {

/// Runs HTTP and TCP probes as a Consul agent does. Each probe opens a new connection.
/// For HTTP, a status of 2xx is passing, 429 is warning, and any other is critical.
class NetworkProber final : public Prober {
 public:
  [[nodiscard]] bool handles(const Check& check) const override;
  Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& job, const Environment& environment) override;

  [[nodiscard]] Wakeup wakeup() const override { return {{threads_.finished().descriptor()}}; }
  void clear_wakeup() override { threads_.finished().clear(); }

 private:
  ProbeThreads threads_;
};

}  // namespace consul_sync::probing
