#include "cli/fit.h"

#include <fmt/format.h>

#include "base/text.h"
#include "consul/endpoint.h"
#include "model/registration.h"
#include "model/tenancy.h"

namespace consul_sync::cli {
namespace {

Result<> require_tenancy(const Service& service, std::string_view flag, const std::string& asked,
                         const std::string& configured) {
  if (same_tenancy(asked, configured)) return {};
  return fail(invalid(
      service, fmt::format("service {0} is for the Consul {1} {2}, but the {1} in use is {3}; give --{1} {4}",
                           in_quotes(service.name), flag, in_quotes(asked),
                           in_quotes(tenancy_in_use(configured)), printable(asked))));
}

}  // namespace

void stamp_namespace(input::Loaded& loaded) {
  for (auto& workload : loaded.workloads) {
    for (auto& service : workload.services) {
      if (service.consul_namespace.empty()) service.consul_namespace = loaded.consul_namespace;
    }
  }
}

Result<> fit_namespace(input::Loaded& loaded, const AgentConfig& config) {
  for (const auto& workload : loaded.workloads) {
    for (const auto& service : workload.services) {
      const auto& asked =
          service.consul_namespace.empty() ? loaded.consul_namespace : service.consul_namespace;
      if (auto fits = require_tenancy(service, "namespace", asked, config.consul_namespace); !fits)
        return fits;
      if (auto fits = require_tenancy(service, "partition", service.partition, config.partition); !fits)
        return fits;
    }
  }
  stamp_namespace(loaded);
  return {};
}

std::optional<std::string> remote_agent_warning(const AgentConfig& config, const std::string& address) {
  const auto endpoint = consul::parse_endpoint(config.address, config.use_tls);
  if (!address.empty() || !endpoint || endpoint->is_local()) return {};
  return fmt::format(
      "the agent at {} may be remote, and there is no --address: services will have that agent's address, "
      "and checks will probe its loopback. Give --address with this host's IP",
      endpoint->str());
}

}  // namespace consul_sync::cli
