#pragma once

#include <cstddef>
#include <string>

#include "consul_sync/workload.h"

// The rules for probes that consul-sync runs itself. A fault says what is wrong, or is "".

namespace consul_sync {

std::string fault_of_local_probe(const Probe& probe);

/// Only consul-sync can read these files. Neither an agent nor consul-esm has such fields in a check.
bool has_tls_files(const Probe& probe);

/// This leaves out the role's meta and weights, which have the same rules as a service's.
std::string fault_of_role(const Service& service, std::size_t index);

}  // namespace consul_sync
