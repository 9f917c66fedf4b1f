#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/validate.h"

namespace consul_sync {

/// A rule of Consul's service mesh that a service or its sidecar breaks.
struct MeshProblem {
  /// A problem is an error only if Consul 1.7 and current Consul both refuse the service.
  enum class Severity { error, warning };

  Severity severity{};
  bool in_sidecar{};
  Violation::Field field{};
  std::optional<std::size_t> item{};  ///< Index into the upstreams or the exposed paths.
  std::string text{};
};

/// Checks the rules for proxies, gateways, sidecars and Connect-native services.
std::vector<MeshProblem> mesh_problems_of(const Service& service);

}  // namespace consul_sync
