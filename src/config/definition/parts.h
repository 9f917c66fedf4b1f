#pragma once

#include <vector>

#include "config/fields/places.h"
#include "consul_sync/workload.h"

namespace consul_sync::definition {

/// A service's checks in the order that Consul numbers them: those of `checks`, then `check`.
std::vector<Check> read_checks(const fields::Fields& service, fields::Places& places);

Boxed<Proxy> read_proxy(const fields::Fields& service);

}  // namespace consul_sync::definition
