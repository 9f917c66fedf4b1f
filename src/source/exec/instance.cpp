#include "source/exec/instance.h"

#include <cctype>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/registration.h"

namespace consul_sync::source {
namespace {

/// A shell can use a variable only if its name consists of letters, digits and underscores.
std::string as_variable(std::string name) {
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0) c = '_';
  }
  return name;
}

// If two services or checks would set the same variable, the first one wins.
void add_ids(const Service& service, Environment& environment) {
  environment.try_emplace("CONSUL_SYNC_SERVICE_ID", service.id.str());
  environment.try_emplace(as_variable("CONSUL_SYNC_SERVICE_ID_" + service.name), service.id.str());
  for (const auto& check : service.checks) {
    if (!std::holds_alternative<TtlProbe>(check.probe)) continue;
    const auto of_service = as_variable("CONSUL_SYNC_CHECK_ID_" + service.name);
    environment.try_emplace("CONSUL_SYNC_CHECK_ID", check.id.str());
    environment.try_emplace(of_service, check.id.str());
    if (!check.name.empty())
      environment.try_emplace(as_variable(of_service + '_' + check.name), check.id.str());
  }
}

}  // namespace

Owner instance_owner(const input::Loaded& declared, const std::string& address) {
  std::set<int> ports;
  auto host = address;
  for (const auto& port : declared.ports) ports.insert(port.number);
  for (const auto& workload : declared.workloads) {
    for (const auto& service : workload.services) {
      if (host.empty()) host = service.address;
      if (service.port != 0) ports.insert(service.port);
      for (const auto& named : service.ports) ports.insert(named.port);
    }
  }
  return fmt::format("exec:{}/{}:{}", declared.name, host, fmt::join(ports, ","));
}

Result<Environment> instance_environment(std::span<const input::Loaded> declared, const Owner& owner) {
  Environment environment;
  for (const auto& file : declared) {
    environment.insert(file.child_environment.begin(), file.child_environment.end());
    for (const auto& workload : file.workloads) {
      const auto registrations = resolve(workload, owner);
      if (!registrations) return fail(registrations.error());
      for (const auto& registration : *registrations) add_ids(registration.service, environment);
    }
  }
  return environment;
}

}  // namespace consul_sync::source
