#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/check_names.h"
#include "model/claims.h"
#include "model/list_size.h"
#include "model/registration.h"
#include "plan/endpoint_index.h"

namespace consul_sync {

/// What the caller has declared: the workloads, their services, and the workloads that were refused.
class DesiredState {
 public:
  /// How one call has changed the services.
  struct Changes {
    struct Declared {
      ServiceId id;
      bool is_new{};
      bool token_changed{};
      bool only_requests_changed{};  ///< See `ServiceHistory`.
    };
    std::vector<Declared> declared;
    /// These services hold only their name, ID and token. A sidecar is an entry of its own, because an agent
    /// that has restarted may not remove it with its parent.
    std::vector<Registration> dropped;
  };

  DesiredState(Owner owner, ProcessSettings process)
      : owner_(std::move(owner)), process_(std::move(process)) {}

  Result<Changes> set(Workload workload);
  Changes remove(const WorkloadId& workload);
  Result<Changes> promote(const WorkloadId& workload);
  /// With a reason, the workload is in maintenance from now on, and so is each service that it gains.
  Result<> set_maintenance(const WorkloadId& workload, std::optional<std::string> reason);
  void restored() { restored_ = true; }

  [[nodiscard]] const Desired& services() const { return services_; }
  [[nodiscard]] const EndpointIndex& by_endpoint() const { return by_endpoint_; }
  [[nodiscard]] const std::set<ServiceId>& ids_of(const WorkloadId& workload) const;
  /// Returns the services of one task, or of the whole workload if `task` is empty.
  [[nodiscard]] std::vector<const Service*> services_of(const WorkloadId& workload,
                                                        const std::string& task) const;
  /// Looks among the checks of a declared service and of its sidecar, whichever of the two is named.
  [[nodiscard]] std::optional<DeclaredCheck> find_check(const ServiceId& service, const CheckId& check) const;
  [[nodiscard]] std::optional<std::string> maintenance_of(const WorkloadId& workload) const;

  [[nodiscard]] bool was_restored() const { return restored_; }
  /// The error is `not_found` unless the workload is declared.
  [[nodiscard]] Result<> require_declared(const WorkloadId& workload) const;
  /// The same, but a workload that was removed lately counts too. Any other may have services that an earlier
  /// process registered.
  [[nodiscard]] Result<> require_known(const WorkloadId& workload) const;

  /// Returns why the workload's last `set` was refused, if it was.
  [[nodiscard]] std::optional<Error> refusal_of(const WorkloadId& workload) const;

  /// Whether everything is declared, so that any other service of ours is a leftover. That is not so before
  /// `restored`, nor while a workload has only ever been refused, since its services are unknown.
  [[nodiscard]] bool is_complete() const;

 private:
  struct DeclaredWorkload {
    std::set<ServiceId> ids;
    Boxed<Workload> canary;  // A canary's declaration is kept for its promotion.
    bool is_promoted{};
    std::optional<std::string> maintenance;
  };

  /// How a declaration differs from the last one of its workload. A service that has changed is in both
  /// lists.
  struct Edit {
    std::set<ServiceId> outgoing;
    std::vector<Registration> incoming;
  };

  [[nodiscard]] Edit edit_of(const WorkloadId& workload, std::vector<Registration> registrations) const;
  [[nodiscard]] Result<Edit> admit(Edit edit) const;
  Result<DeclaredWorkload*> find_workload(const WorkloadId& workload);
  Changes apply(Edit edit, DeclaredWorkload& workload);
  const Registration& store(Registration registration, Changes& changes);
  void index(const Registration& registration);
  void unindex(const Registration& registration);

  Owner owner_;
  ProcessSettings process_;
  bool restored_{};
  std::map<WorkloadId, DeclaredWorkload> workloads_;
  std::map<WorkloadId, Error> refusals_;
  std::deque<std::size_t> removed_;  // Hashes of the IDs of the last workloads that were removed.
  Desired services_;
  Claims claims_;
  EndpointIndex by_endpoint_;
  ListSize list_size_;
};

}  // namespace consul_sync
