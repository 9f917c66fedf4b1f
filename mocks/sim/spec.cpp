#include "sim/spec.h"

#include "base/host_port.h"
#include "sim/roles.h"

namespace consul_sync::mocks {
namespace {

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

}  // namespace

std::string endpoint_of(const std::string& address, int port) {
  return host_and_port(address.empty() ? "localhost" : address, port);
}

Secret service_token(const std::string& owner, const std::string& name) {
  return name.empty() ? Secret{} : Secret{name + " of " + owner};
}

Workload to_workload(const std::string& owner, const std::string& id,
                     const std::vector<ServiceSpec>& services) {
  Workload workload{.id = id};
  workload.services.reserve(services.size());
  for (const auto& spec : services) workload.services.push_back(to_service(owner, spec));
  return workload;
}

Service to_service(const std::string& owner, const ServiceSpec& spec) {
  Service service{.name = spec.name,
                  .port = spec.port,
                  .tags = spec.tags,
                  .address = spec.address,
                  .enable_tag_override = spec.tag_override,
                  .task = spec.task,
                  .id = spec.id,
                  .token = service_token(owner, spec.token)};
  if (!spec.version.empty()) service.meta["version"] = spec.version;
  if (spec.sidecar) service.sidecar = Service{.token = service_token(owner, spec.sidecar_token)};
  for (const auto& check : spec.checks) {
    service.checks.push_back(to_check(check, endpoint_of(spec.address, spec.port)));
  }
  for (const auto& role : spec.roles) {
    service.roles.push_back({.tags = {tag_of_role(role.name)},
                             .probe = HttpProbe{"http://localhost/role"},
                             .interval = role_interval,
                             .successes = role.successes});
  }
  return service;
}

}  // namespace consul_sync::mocks
