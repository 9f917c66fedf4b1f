#include "plan/endpoint_index.h"

#include <algorithm>
#include <functional>
#include <string>

#include "model/external.h"
#include "model/ports.h"

namespace consul_sync {
namespace {

/// A service with no address has its node's. An agent's services all share one node, and external ones do
/// not.
std::string address_given_for(const Service& service) {
  return service.node ? external::host_of(service) : service.address;
}

std::size_t hash_of_endpoint(const Service& service) {
  const std::hash<std::string> hash_text;
  return (hash_text(service.name) * 31 + hash_text(address_given_for(service))) * 31 +
         static_cast<std::size_t>(default_port(service));
}

}  // namespace

bool same_destination(const Service& a, const Service& b) {
  return default_port(a) == default_port(b) && address_given_for(a) == address_given_for(b);
}

void EndpointIndex::add(const Service& service) { by_hash_.emplace(hash_of_endpoint(service), &service); }

void EndpointIndex::remove(const Service& service) { by_hash_.erase({hash_of_endpoint(service), &service}); }

std::vector<const Service*> EndpointIndex::find(const Service& service) const {
  const auto hash = hash_of_endpoint(service);
  std::vector<const Service*> found;
  for (auto at = by_hash_.lower_bound({hash, nullptr}); at != by_hash_.end() && at->first == hash; ++at) {
    if (same_endpoint(*at->second, service)) found.push_back(at->second);
  }
  std::ranges::sort(found, {}, &Service::id);
  return found;
}

}  // namespace consul_sync
