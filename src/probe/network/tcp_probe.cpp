#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "probe/network/transfer_probe.h"

namespace consul_sync::probing {
namespace {

class RunningTcpProbe final : public TransferProbe {
 public:
  RunningTcpProbe(std::shared_ptr<Network> network, const TcpProbe& probe, Duration timeout)
      : TransferProbe(std::move(network),
                      fmt::format("{} connect {}", probe.use_tls ? "TCP+TLS" : "TCP", probe.target),
                      timeout) {
    const auto target = parse_host_port(probe.target).value();
    send({.protocol = ProbeRequest::Protocol::tcp,
          .url = {.is_https = probe.use_tls, .host = target.host, .port = target.port.value(), .target = "/"},
          .tls = probe.tls});
  }

 private:
  std::optional<ProbeResult> judge(const ProbeReply& /*reply*/) override {
    return ProbeResult{Health::passing, "Success"};
  }
};

}  // namespace

std::unique_ptr<RunningProbe> start_tcp_probe(std::shared_ptr<Network> network, const TcpProbe& probe,
                                              Duration timeout) {
  return std::make_unique<RunningTcpProbe>(std::move(network), probe, timeout);
}

}  // namespace consul_sync::probing
