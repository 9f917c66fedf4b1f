#pragma once

#include <string>

#include "consul_sync/workload.h"

namespace consul_sync {

/// Returns `"web" (ID)`, which is how messages name a service.
std::string describe(const Service& service);

}  // namespace consul_sync
