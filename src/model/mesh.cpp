#include "model/mesh.h"

#include "model/ids.h"

namespace consul_sync {

std::vector<Check> default_sidecar_checks(const ServiceId& parent) {
  const auto sidecar = sidecar_id(parent);
  return {{.name = "Connect Sidecar Listening", .probe = TcpProbe{}, .id = default_check_id(sidecar, 0, 2)},
          {.name = "Connect Sidecar Aliasing " + parent.str(),
           .probe = AliasProbe{parent},
           .id = default_check_id(sidecar, 1, 2)}};
}

}  // namespace consul_sync
