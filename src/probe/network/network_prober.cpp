#include "probe/network/network_prober.h"

#include <variant>

#include <unistd.h>

#include "base/catching.h"
#include "probe/network/transfer_probe.h"

namespace consul_sync::probing {

bool NetworkProber::handles(const Check& check) const {
  return std::holds_alternative<HttpProbe>(check.probe) || std::holds_alternative<TcpProbe>(check.probe) ||
         std::holds_alternative<GrpcProbe>(check.probe);
}

Result<std::unique_ptr<RunningProbe>> NetworkProber::start(const ProbeJob& job) {
  if (!network_) {
    if (auto opened = catching("the probe", [&] { return open_network(); }); !opened)
      return fail(opened.error());
  }
  if (network_->transfers >= most_transfers_)
    return fail(Error::Kind::throttled, "too many probes are running");

  const auto& check = job.check;
  if (const auto* http = std::get_if<HttpProbe>(&check.probe)) {
    // A role's probe asks one server about itself. A proxy could reach another at the same private address.
    const bool obeys_proxy_variables = !job.key.is_role;
    return start_http_probe(network_, *http, check.timeout, obeys_proxy_variables);
  }
  if (const auto* tcp = std::get_if<TcpProbe>(&check.probe))
    return start_tcp_probe(network_, *tcp, check.timeout);
  return start_grpc_probe(network_, std::get<GrpcProbe>(check.probe), check.timeout);
}

Wakeup NetworkProber::wakeup() const {
  if (!network_) return {};
  auto any = network_->loop->wakeup();
  any.descriptors.push_back(network_->resolver.answered().descriptor());
  return any;
}

void NetworkProber::advance() {
  if (!network_) return;
  network_->resolver.answered().clear();
  network_->loop->advance();
}

Result<> NetworkProber::open_network() {
  auto loop = TransferLoop::open();
  if (!loop) return fail(loop.error());
  network_ = std::make_shared<Network>(
      Network{std::move(*loop), Resolver{look_up_}, ProxyVariables::from_environment(), TlsFiles{log_}});
  // Each transfer takes a descriptor. The other half is left for look-ups and for everything else.
  most_transfers_ = sysconf(_SC_OPEN_MAX) / 2;
  return {};
}

}  // namespace consul_sync::probing
