#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "config/jobspec/site.h"

namespace consul_sync::jobspec {

/// Returns the runtime of one of the group's tasks, by the task's name.
using RuntimeOfTask = std::function<const Runtime&(const std::string&)>;

Service render_service(const ServiceSpec& spec, const Site& site, const RuntimeOfTask& runtime_of_task);

/// Fills in a port's label or number. If that cannot be done, the result is empty.
Text expand_port(const Text& port, const Runtime& runtime);

// The rest is for Connect. `name` is the service's, with its `${...}` filled in.

/// Returns the labels of the dynamic ports that Nomad adds to a group for one of its services.
std::vector<std::string> implied_ports(const ServiceSpec& spec, const std::string& name);

/// Return the port of a service or of one of its checks: its own, or else the one that Connect implies.
Text port_of_service(const ServiceSpec& spec, const std::string& name);
Text port_of_check(const ServiceSpec& spec, const std::string& name, std::size_t check);

Service render_sidecar(const ServiceSpec& spec, const std::string& name, const Site& site);
Proxy render_gateway(const ServiceSpec& spec, const std::string& name, const Site& site);

}  // namespace consul_sync::jobspec
