#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "consul_sync/workload.h"
#include "model/check_report.h"
#include "model/omission.h"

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
  std::vector<Omission> omissions{};

  std::vector<CheckReport> reports{};  ///< These are sent each time that the declaration is accepted.
  /// Someone other than the operator wrote it, as with a container's labels. Its error then keeps no leftover
  /// from being removed, and it yields an ID to any of the operator's own units.
  bool is_third_party{};
};

/// From this call on, the credentials of the input's checks are hidden in messages.
Declaration declaration_of(input::Loaded loaded);

}  // namespace consul_sync::source
