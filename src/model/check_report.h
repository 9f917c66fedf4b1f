#pragma once

#include <string>

#include "consul_sync/check.h"

namespace consul_sync {

/// A result that an input supplies for the TTL checks of this name in one workload.
struct CheckReport {
  WorkloadId workload{};
  std::string check{};
  Health health{};
  std::string output{};
};

}  // namespace consul_sync
