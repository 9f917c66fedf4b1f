#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// Finds services by their endpoint, which is their name, address and port together.
/// The index holds pointers, so a service must stay in place and unchanged until it is removed.
class EndpointIndex {
 public:
  void add(const Service& service);
  void remove(const Service& service);

  /// Returns the services that have this one's endpoint, in order of ID.
  [[nodiscard]] std::vector<const Service*> at_endpoint_of(const Service& service) const;

 private:
  std::set<std::pair<std::size_t, const Service*>> by_hash_;
};

}  // namespace consul_sync
