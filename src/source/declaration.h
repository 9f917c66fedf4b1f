#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "consul_sync/workload.h"

namespace consul_sync::input {
struct Loaded;
}

namespace consul_sync::source {

/// What one file, container or command declares.
struct Declaration {
  std::vector<Workload> workloads{};
  Environment environment{};                 ///< Further variables for the workloads' scripts.
  std::optional<Duration> shutdown_delay{};  ///< How long a drain should wait for traffic to stop.
  // Each of these messages is logged when it first appears.
  std::vector<std::string> warnings{};
  std::vector<std::string> notes{};
};

Declaration declaration_of(input::Loaded loaded);

}  // namespace consul_sync::source
