#pragma once

#include <memory>
#include <optional>
#include <string>

#include "probe/network/transfer.h"
#include "probe/prober.h"

namespace consul_sync::probing {

/// A probe that makes one transfer, or several in turn. A subclass says what is sent and what a reply means.
class TransferProbe : public RunningProbe {
 public:
  [[nodiscard]] Wakeup wakeup() const final { return {.deadline = transfer_->next_poll()}; }
  std::optional<ProbeResult> poll() final;
  [[nodiscard]] std::string describe_timeout(Duration timeout) const final;

 protected:
  /// `subject` starts the probe's output.
  TransferProbe(std::shared_ptr<Network> network, std::string subject, Duration timeout);

  /// The constructor of a subclass must call this.
  void send(ProbeRequest request);
  /// Returns the result, or calls `send` and returns nothing.
  virtual std::optional<ProbeResult> judge(const ProbeReply& reply) = 0;

 private:
  std::shared_ptr<Network> network_;
  std::string subject_;
  TimePoint deadline_;
  std::optional<Transfer> transfer_;
};

/// A status of 2xx is passing, 429 is warning, and any other is critical.
std::unique_ptr<RunningProbe> start_http_probe(std::shared_ptr<Network> network, const HttpProbe& probe,
                                               Duration timeout, bool obeys_proxy_variables);

/// The probe passes if the connection is made, with its TLS handshake if it has one.
std::unique_ptr<RunningProbe> start_tcp_probe(std::shared_ptr<Network> network, const TcpProbe& probe,
                                              Duration timeout);

/// The probe passes if gRPC's standard health service answers SERVING.
std::unique_ptr<RunningProbe> start_grpc_probe(std::shared_ptr<Network> network, const GrpcProbe& probe,
                                               Duration timeout);

}  // namespace consul_sync::probing
