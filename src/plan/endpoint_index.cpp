#include "plan/endpoint_index.h"

#include <algorithm>

#include "plan/observed.h"

namespace consul_sync {

void EndpointIndex::add(const Service& service) { by_hash_.emplace(endpoint_hash(service), &service); }

void EndpointIndex::remove(const Service& service) { by_hash_.erase({endpoint_hash(service), &service}); }

std::vector<const Service*> EndpointIndex::at_endpoint_of(const Service& service) const {
  const auto hash = endpoint_hash(service);
  std::vector<const Service*> found;
  for (auto at = by_hash_.lower_bound({hash, nullptr}); at != by_hash_.end() && at->first == hash; ++at) {
    if (same_endpoint(*at->second, service)) found.push_back(at->second);
  }
  std::ranges::sort(found, {}, &Service::id);
  return found;
}

}  // namespace consul_sync
