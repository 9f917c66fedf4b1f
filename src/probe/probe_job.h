#pragma once

#include <optional>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync::probing {

/// Something that this process probes again and again: a check, or a role.
struct ProbeJob {
  Check check;  ///< For a role, this holds the role's name, probe, interval and timeout.
  std::optional<ServiceId> role_of{};
  ServiceId check_of{};
  bool operator==(const ProbeJob&) const = default;
};

/// Adds a resolved service's roles, and its checks that no agent runs.
void add_jobs(const Service& resolved, std::vector<ProbeJob>& jobs);

}  // namespace consul_sync::probing
