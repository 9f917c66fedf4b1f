#include "plan/service_index.h"

#include <functional>
#include <string>

#include "base/text.h"
#include "model/ports.h"

namespace consul_sync {

std::size_t SameEndpoint::hash(const Service& service) {
  const std::hash<std::string> hash_text;
  return (hash_text(service.name) * 31 + hash_text(service.address)) * 31 +
         static_cast<std::size_t>(default_port(service));
}

bool SameEndpoint::matches(const Service& a, const Service& b) {
  return default_port(a) == default_port(b) && a.name == b.name && a.address == b.address;
}

std::size_t CaseTwin::hash(const ServiceId& id) { return std::hash<std::string>{}(lowercase(id.str())); }

bool CaseTwin::matches(const Service& service, const ServiceId& id) {
  return service.id != id && lowercase(service.id.str()) == lowercase(id.str());
}

}  // namespace consul_sync
