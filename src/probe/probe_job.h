#pragma once

#include <optional>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync::probing {

/// Something that this process probes again and again: a check, or a role.
struct ProbeJob {
  Check check;  ///< For a role, this holds the role's name, probe, interval and timeout.
  std::optional<ServiceId> role_of{};
  bool operator==(const ProbeJob&) const = default;
};

/// Returns the workload's roles, and its checks that no agent runs. They have the IDs that they have in
/// Consul.
Result<std::vector<ProbeJob>> jobs_of(const Workload& workload, const Owner& owner);

}  // namespace consul_sync::probing
