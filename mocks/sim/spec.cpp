#include "sim/spec.h"

#include "base/host_port.h"

namespace consul_sync::mocks {

std::string endpoint_of(const std::string& address, int port) {
  return host_and_port(address.empty() ? "localhost" : address, port);
}

Check to_check(const CheckSpec& spec, const std::string& endpoint) {
  Check check{.name = spec.name,
              .probe = TtlProbe{spec.every},
              .initial_status = spec.status,
              .deregister_critical_after = spec.reap,
              .id = spec.id};
  if (spec.type == CheckSpec::Type::ttl) return check;
  check.interval = spec.every;
  check.probe = spec.type == CheckSpec::Type::tcp ? Probe{TcpProbe{endpoint}} : HttpProbe{url_of(endpoint)};
  return check;
}

Service to_service(const ServiceSpec& spec) {
  Service service{.name = spec.name,
                  .port = spec.port,
                  .tags = spec.tags,
                  .address = spec.address,
                  .enable_tag_override = spec.tag_override,
                  .task = spec.task,
                  .id = spec.id};
  if (!spec.version.empty()) service.meta["version"] = spec.version;
  if (spec.sidecar) service.sidecar = Service{};
  for (const auto& check : spec.checks) {
    service.checks.push_back(to_check(check, endpoint_of(spec.address, spec.port)));
  }
  return service;
}

}  // namespace consul_sync::mocks
