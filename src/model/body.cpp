#include "model/body.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "model/canonical_json.h"
#include "model/tenancy.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using canonical::Object;

struct ProbeFields {
  Object& body;

  void tls(const ProbeTls& options) const {
    body.put("TLSServerName", options.server_name).put("TLSSkipVerify", options.skip_verify);
  }

  void operator()(const HttpProbe& probe) const {
    body.put("HTTP", probe.url).put("Method", probe.method).put("Header", probe.headers);
    body.put("Body", probe.body).put("DisableRedirects", probe.disable_redirects);
    tls(probe.tls);
  }
  void operator()(const TcpProbe& probe) const {
    body.put("TCP", probe.target).put("TCPUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const UdpProbe& probe) const { body.put("UDP", probe.target); }
  void operator()(const GrpcProbe& probe) const {
    body.put("GRPC", probe.target).put("GRPCUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const H2PingProbe& probe) const {
    // Consul's default for this flag is true, so false must be sent.
    body.put("H2PING", probe.target).always("H2PingUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const AgentScriptProbe& probe) const {
    body.put("Args", probe.args)
        .put("DockerContainerID", probe.docker_container_id)
        .put("Shell", probe.shell);
  }
  void operator()(const AliasProbe& probe) const {
    body.put("AliasService", probe.service.str()).put("AliasNode", probe.node.str());
  }
  void operator()(const OsServiceProbe& probe) const { body.put("OSService", probe.name); }
  void operator()(const TtlProbe& /*only a TTL*/) const {}
  void operator()(const LocalScriptProbe& /*only a TTL*/) const {}
};

// The caller adds the ID, because its key depends on the endpoint.
Object check_body(const Check& check) {
  Object body;
  body.put("Name", check.name).put("Notes", check.notes);
  std::visit(ProbeFields{body}, check.probe);
  if (const auto ttl = ttl_of(check)) {
    body.put("TTL", *ttl);
  } else {
    body.put("Interval", check.interval);
  }
  if (check.initial_status) body.put("Status", to_word(*check.initial_status));
  body.put("Timeout", check.timeout)
      .put("SuccessBeforePassing", check.success_before_passing)
      .put("FailuresBeforeWarning", check.failures_before_warning)
      .put("FailuresBeforeCritical", check.failures_before_critical)
      .put("OutputMaxSize", check.output_max_size)
      .put("DeregisterCriticalServiceAfter", check.deregister_critical_after);
  return body;
}

std::string_view unless_default(const std::string& tenancy) {
  return tenancy == default_tenancy ? std::string_view{} : tenancy;
}

// The caller adds the ID, because the agent refuses one on a sidecar.
Object service_body(const Service& service, const Secret& sidecar_token) {
  std::vector<Object> checks;
  checks.reserve(service.checks.size());
  for (const auto& check : service.checks) checks.emplace_back(check_body(check)).put("CheckID", check.id);
  Object body;
  body.put("Name", service.name)
      .put_fields(service)
      .put("Namespace", unless_default(service.consul_namespace))
      .put("Partition", unless_default(service.partition))
      .put("Checks", checks);
  if (service.sidecar) {
    body.always({"Connect", "SidecarService"},
                service_body(*service.sidecar, {}).put("Token", sidecar_token.reveal()));
  }
  return body;
}

template <class Build>
Result<std::string> checked(Build build) {
  try {
    if (auto text = build(); is_utf8(text)) return text;
    return fail(Error::Kind::invalid, "it holds text that is not UTF-8, which the agent would alter");
  } catch (const nlohmann::json::parse_error& error) {
    return fail(Error::Kind::invalid,
                "its proxy configuration is not JSON, at byte " + std::to_string(error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    return fail(Error::Kind::invalid, "its proxy configuration holds a number that is too large");
  }
}

}  // namespace

Result<std::string> register_body(const Service& service) {
  return checked([&] { return service_body(service, {}).put("ID", service.id).text(); });
}

Result<std::string> register_body_with_sidecar_token(const Service& service) {
  const auto token = service.sidecar ? service.sidecar->token : Secret{};
  return checked([&] { return service_body(service, token).put("ID", service.id).text(); });
}

Result<std::string> register_body(const ServiceId& service, const Check& check) {
  return checked(
      [&] { return check_body(check).put("ID", check.id.str()).put("ServiceID", service.str()).text(); });
}

std::string ttl_update_body(Health health, const std::string& output) {
  const nlohmann::json body{{"Status", to_word(health)}, {"Output", output}};
  return body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Duration> ttl_of(const Check& check) {
  if (const auto* probe = std::get_if<TtlProbe>(&check.probe)) return probe->ttl;
  if (!std::holds_alternative<LocalScriptProbe>(check.probe)) return {};
  return time_between_results(check);
}

Duration time_between_results(const Check& check) {
  // Two reports can be an interval and a whole timeout apart, and a report then takes time to arrive. So the
  // TTL is the interval plus an allowance. That is at least 31 s, as in Nomad, which covers the default
  // timeout.
  constexpr Duration least_allowance = std::chrono::seconds{31};
  constexpr Duration time_to_report = std::chrono::seconds{5};
  const auto sum = [](Duration a, Duration b) { return std::min(a, Duration::max() - b) + b; };
  return sum(check.interval, std::max(least_allowance, sum(check.timeout, time_to_report)));
}

}  // namespace consul_sync
