#include "plan/service_index.h"

#include <functional>
#include <string>

#include "base/text.h"
#include "model/ports.h"

namespace consul_sync {

namespace {

/// A service with no address has its node's. An agent's services all share one node, and external ones do
/// not.
std::string implied_host_of(const Service& service) {
  return service.node && service.address.empty() ? service.node->address : "";
}

}  // namespace

std::size_t SameEndpoint::hash(const Service& service) {
  const std::hash<std::string> hash_text;
  return (hash_text(service.name) * 31 + hash_text(service.address + implied_host_of(service))) * 31 +
         static_cast<std::size_t>(default_port(service));
}

bool SameEndpoint::matches(const Service& a, const Service& b) {
  return default_port(a) == default_port(b) && a.name == b.name && a.address == b.address &&
         implied_host_of(a) == implied_host_of(b);
}

std::size_t CaseTwin::hash(const ServiceId& id) { return std::hash<std::string>{}(lowercase(id.str())); }

bool CaseTwin::matches(const Service& service, const ServiceId& id) {
  return service.id != id && lowercase(service.id.str()) == lowercase(id.str());
}

}  // namespace consul_sync
