#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/environment.h"
#include "sim/spec.h"

namespace consul_sync::mocks {

/// A service or a sidecar that is declared, or once was.
struct DeclaredService {
  ServiceSpec spec;  ///< For a sidecar, its parent's.
  std::string workload;
  bool is_sidecar{};
  bool wanted{};          ///< False once it has been removed.
  LogicalTime since{};    ///< When it was last added or removed.
  LogicalTime changed{};  ///< When it was last added, removed or edited.
};

/// What one owner wants on the agent. It outlives the owner's processes, which are judged against it.
class Declarations {
 public:
  using Workloads = std::map<std::string, std::vector<ServiceSpec>>;

  explicit Declarations(std::string owner) : owner_(std::move(owner)) {}

  [[nodiscard]] const std::string& owner() const { return owner_; }
  [[nodiscard]] const Workloads& workloads() const { return workloads_; }
  /// Includes the services that have been removed.
  [[nodiscard]] const std::map<ServiceId, DeclaredService>& services() const { return services_; }
  /// Null unless the service is declared now.
  [[nodiscard]] const DeclaredService* wanted(const ServiceId& id) const;
  [[nodiscard]] bool has_roles() const { return has_roles_; }
  [[nodiscard]] ServiceId id_of(const std::string& workload, const ServiceSpec& spec) const;
  /// 0 if the ID has never been declared.
  [[nodiscard]] LogicalTime last_change(const ServiceId& id) const;

  /// Whether the product should accept the workload: it is valid, and shares no chosen ID with another.
  [[nodiscard]] bool is_acceptable(const std::string& workload,
                                   const std::vector<ServiceSpec>& services) const;
  /// With no services, this removes the workload. Returns the IDs that are no longer declared.
  std::vector<ServiceId> declare(const std::string& workload, const std::vector<ServiceSpec>& services,
                                 LogicalTime now);

 private:
  std::string owner_;
  Workloads workloads_;
  std::map<ServiceId, DeclaredService> services_;
  bool has_roles_{};
};

}  // namespace consul_sync::mocks
