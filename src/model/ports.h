#pragma once

#include "consul_sync/workload.h"

namespace consul_sync {

/// The port that clients get unless they name one: the default among the named ports, or else `port`.
inline int default_port(const Service& service) {
  for (const auto& named : service.ports) {
    if (named.is_default) return named.port;
  }
  return service.port;
}

}  // namespace consul_sync
