#include "plan/service_index.h"

#include <functional>
#include <string>

#include "base/text.h"
#include "model/external.h"
#include "model/ports.h"

namespace consul_sync {

namespace {

/// A service with no address has its node's. An agent's services all share one node, and external ones do
/// not.
std::string address_given_for(const Service& service) {
  return service.node ? external::host_of(service) : service.address;
}

}  // namespace

std::size_t SameEndpoint::hash(const Service& service) {
  const std::hash<std::string> hash_text;
  return (hash_text(service.name) * 31 + hash_text(address_given_for(service))) * 31 +
         static_cast<std::size_t>(default_port(service));
}

bool SameEndpoint::matches(const Service& a, const Service& b) {
  return default_port(a) == default_port(b) && a.name == b.name &&
         address_given_for(a) == address_given_for(b);
}

std::size_t CaseTwin::hash(const ServiceId& id) { return std::hash<std::string>{}(lowercase(id.str())); }

bool CaseTwin::matches(const Service& service, const ServiceId& id) {
  return service.id != id && lowercase(service.id.str()) == lowercase(id.str());
}

}  // namespace consul_sync
