#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "config/jobspec/site.h"

namespace consul_sync::jobspec {

/// The `${...}` of one of the group's tasks, by its name.
using RuntimeOfTask = std::function<const Runtime&(const std::string&)>;

Service render_service(const ServiceSpec& spec, const Site& site, const RuntimeOfTask& runtime_of_task);

// Connect. `name` is the service's, with its `${...}` filled in.

/// The labels of the dynamic ports that Nomad adds to a group for one of its services.
std::vector<std::string> implied_ports(const ServiceSpec& spec, const std::string& name);

/// The port that a service or one of its checks is on: its own, or else the one that Connect implies.
Text port_of_service(const ServiceSpec& spec, const std::string& name);
Text port_of_check(const ServiceSpec& spec, const std::string& name, std::size_t check);

Service render_sidecar(const ServiceSpec& spec, const std::string& name, const Site& site);
Proxy render_gateway(const ServiceSpec& spec, const std::string& name, const Site& site);

}  // namespace consul_sync::jobspec
