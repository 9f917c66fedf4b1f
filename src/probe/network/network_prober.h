#pragma once

#include <memory>
#include <utility>

#include "base/log.h"
#include "probe/network/resolver.h"
#include "probe/prober.h"

namespace consul_sync::probing {

struct Network;

/// Runs HTTP, TCP and gRPC probes as a Consul agent does. Each probe opens a new connection. All of them
/// advance on the caller's thread, and libcurl is loaded when the first one starts.
class NetworkProber final : public Prober {
 public:
  /// `log` is told when a TLS file has changed and cannot be used.
  explicit NetworkProber(Log log = {}, Resolver::LookUp look_up = system_addresses_of)
      : log_(std::move(log)), look_up_(std::move(look_up)) {}

  [[nodiscard]] bool handles(const Check& check) const override;
  Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& job) override;

  [[nodiscard]] Wakeup wakeup() const override;
  void advance() override;

 private:
  Result<> open_network();

  Log log_;
  Resolver::LookUp look_up_;
  std::shared_ptr<Network> network_;
  long most_transfers_{};
};

}  // namespace consul_sync::probing
