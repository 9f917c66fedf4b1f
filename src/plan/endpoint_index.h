#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// Whether clients of the two services are sent to the same address and default port.
bool same_destination(const Service& a, const Service& b);

/// Services that also have the same name are the same instance, so one replaces the other.
inline bool same_endpoint(const Service& a, const Service& b) {
  return a.name == b.name && same_destination(a, b);
}

/// Finds the services at an endpoint. The index holds pointers, so a service must stay in place and unchanged
/// until it is removed.
class EndpointIndex {
 public:
  void add(const Service& service);
  void remove(const Service& service);
  /// Returns the services at this one's endpoint, in order of ID.
  [[nodiscard]] std::vector<const Service*> find(const Service& service) const;

 private:
  // The key is a hash, to save memory. Hashes can collide, so `find` checks each service.
  std::set<std::pair<std::size_t, const Service*>> by_hash_;
};

}  // namespace consul_sync
