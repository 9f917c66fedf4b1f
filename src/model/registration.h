#pragma once

#include <concepts>
#include <map>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"
#include "model/ids.h"

namespace consul_sync {

/// A valid service as the agent is to hold it: it, its sidecar and their checks have IDs and marks.
struct Registration {
  WorkloadId workload;
  Service service;
};

using Desired = std::map<ServiceId, Registration>;

/// Consul raises any shorter `DeregisterCriticalServiceAfter` to this.
inline constexpr Duration shortest_reap_delay = std::chrono::minutes{1};

/// Validates the workload and gives its services their IDs, their marks and, unless it is zero, a lease.
/// They stay in the order declared.
Result<std::vector<Registration>> resolve(Workload workload, const Owner& owner, Duration lease = {});

/// The same for several workloads, which must not share an ID of a service or check.
Result<Desired> resolve_all(std::vector<Workload> workloads, const Owner& owner);

/// The registration whose service, or whose sidecar, has this ID. `find` looks one up by its own ID.
template <std::invocable<ServiceId> Find>
auto* find_holder(Find find, const ServiceId& id) {
  if (auto* own = find(id)) return own;
  const auto parent_id = parent_of_sidecar(id);
  auto* parent = parent_id ? find(*parent_id) : nullptr;
  return parent != nullptr && parent->service.sidecar ? parent : nullptr;
}

const Registration* find_holder(const Desired& desired, const ServiceId& id);

/// An `invalid` error that starts with where the service was declared, if that is known.
Error invalid(const Service& service, const std::string& message);

/// The service, and then its sidecar if it has one.
std::vector<const Service*> with_sidecar(const Service& service);
std::vector<Service*> with_sidecar(Service& service);

}  // namespace consul_sync
