#pragma once

#include <compare>
#include <string>
#include <vector>

#include "base/process.h"
#include "model/registration.h"

namespace consul_sync::probing {

/// Names something that this process probes again and again: a check, or a role.
struct JobKey {
  ServiceId service{};
  std::string name{};  ///< The check's ID, or the role's name.
  bool is_role{};
  friend std::strong_ordering operator<=>(const JobKey&, const JobKey&) = default;
};

struct ProbeJob {
  Check check;  ///< For a role, this holds the role's probe, interval and timeout.
  JobKey key{};
  WorkloadId workload{};
  Environment environment{};  ///< Further variables for a script.
  bool operator==(const ProbeJob&) const = default;
};

/// Returns the jobs of a service's roles, and of its checks that no agent runs.
std::vector<ProbeJob> jobs_of(const Registration& declared);

}  // namespace consul_sync::probing
