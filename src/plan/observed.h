#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// What an agent answers when it is asked for its services and for its checks.
struct Lists {
  std::vector<Service> services;
  std::vector<CheckState> checks;
};

/// What an agent holds, indexed for planning.
class Observed {
 public:
  Observed() = default;
  Observed(std::vector<Service> services, std::vector<CheckState> checks);
  Observed(Observed&&) = default;
  Observed& operator=(Observed&&) = default;

  [[nodiscard]] const std::map<ServiceId, Service>& services() const { return services_; }
  /// The number of services and checks together.
  [[nodiscard]] std::size_t size() const { return services_.size() + service_of_check_.size(); }
  [[nodiscard]] const Service* find(const ServiceId& id) const;
  [[nodiscard]] const CheckState* find_check(const CheckId& id) const;

  /// The empty ID gives the node's own checks.
  [[nodiscard]] std::span<const CheckState> checks_of(const ServiceId& id) const;

  /// The services with this one's name, address and default port.
  [[nodiscard]] std::vector<const Service*> at_endpoint_of(const Service& service) const;

  /// The services whose ID differs from this one in case alone. The catalog treats such IDs as equal.
  [[nodiscard]] std::vector<const Service*> case_twins_of(const ServiceId& id) const;

  /// The node's name, which is taken from the checks. It is empty until there has been a check.
  [[nodiscard]] const NodeName& node() const { return node_; }

  /// Adds the services that are not yet known, and all the checks.
  void add(Lists lists);
  void put(Service service);
  void put(CheckState check);
  /// Does nothing if the check is unknown.
  void set_health(const CheckId& id, Health health, const std::string& output);
  /// Removes the service and its checks.
  void erase(const ServiceId& id);
  void erase_check(const CheckId& id);

 private:
  /// The key is a hash, to save memory. Hashes can collide, so a look-up checks each service that it finds.
  using Index = std::set<std::pair<std::size_t, const Service*>>;

  void unindex(const Service& service);

  std::map<ServiceId, Service> services_;
  std::map<ServiceId, std::vector<CheckState>> checks_;
  std::map<CheckId, ServiceId> service_of_check_;
  Index by_endpoint_;
  Index by_lowercase_id_;
  NodeName node_;
};

/// Whether two services have the same name, address and default port, and so are the same instance.
bool same_endpoint(const Service& a, const Service& b);
std::size_t endpoint_hash(const Service& service);

}  // namespace consul_sync
