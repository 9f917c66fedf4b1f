#pragma once

#include <map>
#include <span>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// What an agent holds, indexed for planning.
class Observed {
 public:
  Observed() = default;
  Observed(std::vector<Service> services, std::vector<CheckState> checks);

  [[nodiscard]] const std::map<ServiceId, Service>& services() const { return services_; }
  [[nodiscard]] const Service* find(const ServiceId& id) const;
  [[nodiscard]] const CheckState* find_check(const CheckId& id) const;

  /// The empty ID gives the node's own checks.
  [[nodiscard]] std::span<const CheckState> checks_of(const ServiceId& id) const;

  /// The services with this one's name, address and port.
  [[nodiscard]] std::vector<const Service*> at_endpoint_of(const Service& service) const;

  /// The services whose ID differs from this one in case alone. The catalog takes them for one.
  [[nodiscard]] std::vector<const Service*> case_twins_of(const ServiceId& id) const;

  /// Known if there is a check, since each names its node.
  [[nodiscard]] const NodeName& node() const { return node_; }

  void put(Service service);
  void put(CheckState check);
  void erase(const ServiceId& id);
  void erase_check(const CheckId& id);

 private:
  std::map<ServiceId, Service> services_;
  std::map<ServiceId, std::vector<CheckState>> checks_;
  std::map<CheckId, ServiceId> service_of_check_;
  std::multimap<std::string, ServiceId> by_endpoint_;
  std::multimap<std::string, ServiceId> by_lowercase_id_;
  NodeName node_;
};

}  // namespace consul_sync
