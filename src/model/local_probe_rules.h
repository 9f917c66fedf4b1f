#pragma once

#include <cstddef>
#include <string>

#include "consul_sync/workload.h"

// The rules for probes that consul-sync runs itself. Each function returns what is wrong, or returns "".

namespace consul_sync {

std::string fault_of_local_probe(const Probe& probe);

/// This leaves out the role's meta and weights, which have the same rules as a service's.
std::string fault_of_role(const Service& service, std::size_t index);

}  // namespace consul_sync
