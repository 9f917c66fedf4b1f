#include "probe/network/transfer_probe.h"

#include <utility>

#include <fmt/format.h>

#include "base/duration.h"

namespace consul_sync::probing {

TransferProbe::TransferProbe(std::shared_ptr<Network> network, std::string subject, Duration timeout)
    : network_(std::move(network)),
      subject_(std::move(subject)),
      deadline_(after(TimePoint::clock::now(), timeout)) {}

void TransferProbe::send(ProbeRequest request) { transfer_.emplace(network_, std::move(request), deadline_); }

std::optional<ProbeResult> TransferProbe::poll() {
  if (!transfer_->poll()) return {};
  const auto reply = transfer_->outcome();
  auto result = reply ? judge(*reply) : ProbeResult{Health::critical, reply.error().message};
  if (result) result->output = fmt::format("{}: {}", subject_, result->output);
  return result;
}

std::string TransferProbe::describe_timeout(Duration timeout) const {
  return fmt::format("{}: {} within {}", subject_, transfer_->describe_wait(), format_duration(timeout));
}

}  // namespace consul_sync::probing
