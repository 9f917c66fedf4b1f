#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"
#include "model/ids.h"

namespace consul_sync {

/// A valid service as the agent is to hold it. The service, its sidecar and their checks have IDs and marks.
struct Registration {
  WorkloadId workload;
  Service service;
};

using Desired = std::map<ServiceId, Registration>;

/// Consul raises any shorter `DeregisterCriticalServiceAfter` to this.
inline constexpr Duration shortest_reap_delay = std::chrono::minutes{1};

/// The lease of `exec`, of `run` as a sidecar and of a service with roles, unless the user chooses another.
inline constexpr Duration default_lease = std::chrono::seconds{15};

/// What a long-running process adds to each service that it registers. `SyncOptions` explains the first two
/// fields.
struct ProcessSettings {
  Duration lease{};
  std::string instance{};
  Duration role_lease{};  ///< The lease of a service that has roles, where `lease` is zero.
  /// Whether every service must be external, or none may be. If it is unset, both kinds are accepted.
  std::optional<bool> external{};

  [[nodiscard]] Duration lease_of(const Service& service) const {
    return lease == Duration::zero() && !service.roles.empty() ? role_lease : lease;
  }
};

/// Validates the workload, and gives its services their IDs, their marks and their leases.
/// The services stay in the order in which they were declared.
Result<std::vector<Registration>> resolve(Workload workload, const Owner& owner,
                                          const ProcessSettings& process = {});

/// Resolves several workloads, which must not share an ID of a service or check.
Result<Desired> resolve_all(std::vector<Workload> workloads, const Owner& owner);

/// Returns the value of the digest mark for a service that has its IDs, and no marks yet.
Result<std::string> digest_of(const Service& unmarked);

/// Turns the script checks that the agent would run into ones that consul-sync runs. Docker checks stay.
void run_scripts_locally(Service& service);
void run_scripts_locally(Workload& workload);

/// Whether consul-sync runs this check of the service, or of its sidecar.
bool is_probed_locally(const Check& check, const Service& service);

/// Whether the service or its sidecar has a script check that consul-sync runs.
bool has_local_script(const Service& service);

/// Returns the length of a resolved service's lease, or zero if it has none.
Duration lease_of(const Service& resolved);

/// Returns the registration whose service, or whose sidecar, has this ID.
const Registration* find_holder(const Desired& desired, const ServiceId& id);

/// Returns the token for requests about the service or its sidecar, whichever has this ID.
const Secret& token_for(const Service& service, const ServiceId& part);

/// Adds the tokens of the service and its sidecar to the list, unless they are empty or in it already.
void add_tokens(std::vector<Secret>& tokens, const Service& service);

/// Returns the distinct tokens that the services bring with them.
std::vector<Secret> tokens_of(const Desired& desired);

/// Returns an `invalid` error that starts with where the service was declared, if that is known.
Error invalid(const Service& service, const std::string& message);

/// Returns the service, and then its sidecar if it has one.
std::vector<const Service*> with_sidecar(const Service& service);
std::vector<Service*> with_sidecar(Service& service);

}  // namespace consul_sync
