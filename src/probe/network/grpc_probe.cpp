#include <utility>

#include <fmt/format.h>

#include "base/encodings.h"
#include "base/host_port.h"
#include "probe/network/grpc_health.h"
#include "probe/network/transfer_probe.h"

namespace consul_sync::probing {
namespace {

std::string describe_grpc_failure(const std::string& code, const std::string& message) {
  if (code == "5") return "the server's health service does not know this service";
  if (code == "12") return "the server has no health service (grpc.health.v1.Health)";
  return fmt::format("the call failed with gRPC status {}: {}", code,
                     percent_decoded(message).value_or(message));
}

class RunningGrpcProbe final : public TransferProbe {
 public:
  RunningGrpcProbe(std::shared_ptr<Network> network, const GrpcProbe& probe, Duration timeout)
      : TransferProbe(std::move(network), "gRPC check " + probe.target, timeout) {
    const auto slash = probe.target.find('/');
    const auto server = parse_host_port(probe.target.substr(0, slash)).value();
    send(
        {.protocol = ProbeRequest::Protocol::grpc,
         .url = {.is_https = probe.use_tls,
                 .host = server.host,
                 .port = server.port.value(),
                 .target = "/grpc.health.v1.Health/Check"},
         .tls = probe.tls,
         .obeys_proxy_variables = true,
         .method = "POST",
         .headers = {{"Content-Type", "application/grpc"},
                     {"TE", "trailers"},
                     {"User-Agent", "Consul Health Check"}},
         .body = grpc_health::request_for(slash == std::string::npos ? "" : probe.target.substr(slash + 1))});
  }

 private:
  std::optional<ProbeResult> judge(const ProbeReply& reply) override {
    const auto code = reply.head.field("grpc-status");
    if (code.empty() || !reply.head.field("content-type").starts_with("application/grpc")) {
      return ProbeResult{Health::critical, fmt::format("the reply is not gRPC, and has the HTTP status {}",
                                                       reply.head.status())};
    }
    if (code != "0")
      return ProbeResult{Health::critical, describe_grpc_failure(code, reply.head.field("grpc-message"))};
    const auto status = grpc_health::status_in(reply.body);
    if (!status) return ProbeResult{Health::critical, "the reply is not that of a health service"};
    return ProbeResult{*status == grpc_health::serving ? Health::passing : Health::critical,
                       grpc_health::name_of(*status)};
  }
};

}  // namespace

std::unique_ptr<RunningProbe> start_grpc_probe(std::shared_ptr<Network> network, const GrpcProbe& probe,
                                               Duration timeout) {
  return std::make_unique<RunningGrpcProbe>(std::move(network), probe, timeout);
}

}  // namespace consul_sync::probing
