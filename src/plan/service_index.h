#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// Finds the services that are alike in the way that `Likeness` defines.
/// The index holds pointers, so a service must stay in place and unchanged until it is removed.
template <class Likeness>
class ServiceIndex {
 public:
  void add(const Service& service) { by_hash_.emplace(Likeness::hash(service), &service); }
  void remove(const Service& service) { by_hash_.erase({Likeness::hash(service), &service}); }

  /// Returns the services that match `key`, in order of ID.
  [[nodiscard]] std::vector<const Service*> find(const auto& key) const {
    const auto hash = Likeness::hash(key);
    std::vector<const Service*> found;
    for (auto at = by_hash_.lower_bound({hash, nullptr}); at != by_hash_.end() && at->first == hash; ++at) {
      if (Likeness::matches(*at->second, key)) found.push_back(at->second);
    }
    std::ranges::sort(found, {}, &Service::id);
    return found;
  }

 private:
  // The key is a hash, to save memory. Hashes can collide, so `find` checks each service.
  std::set<std::pair<std::size_t, const Service*>> by_hash_;
};

/// Services with the same name, address and default port are the same instance, so one replaces the other.
struct SameEndpoint {
  static std::size_t hash(const Service& service);
  static bool matches(const Service& a, const Service& b);
};

/// Two IDs that differ in case alone are case twins. The agent keeps them apart, and the catalog does not.
struct CaseTwin {
  static std::size_t hash(const ServiceId& id);
  static std::size_t hash(const Service& service) { return hash(service.id); }
  static bool matches(const Service& service, const ServiceId& id);
};

using EndpointIndex = ServiceIndex<SameEndpoint>;

}  // namespace consul_sync
