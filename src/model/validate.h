#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync {

/// A rule that a workload breaks, with enough of a path for a file reader to point at the line.
struct Violation {
  enum class Field {
    whole,
    name,
    id,
    port,
    address,
    meta,
    canary_meta,
    tagged_addresses,
    weights,
    proxy,
    kind,
    ports,
    native,
    sidecar,
    upstream,
    exposed_path,
    envoy_extensions,
    role,
    node,
  };

  std::size_t service{};  ///< Index into the workload's services.
  bool in_sidecar{};
  std::optional<std::size_t> check{};  ///< Index into the checks, if it is about one.
  Field field{};
  std::string key{};      ///< The key in the meta or the tagged addresses, if it is about one.
  std::string message{};  ///< Names the service, the value and the limit.
  std::optional<std::size_t>
      item{};  ///< Index into the named ports, roles, upstreams or exposed paths, if it is about one.
};

/// The errors: everything that every agent would refuse, or accept and then mishandle.
std::vector<Violation> validate(const Workload& workload);

/// The warnings: what some agents refuse and others accept, and what is accepted but has no effect.
std::vector<Violation> warnings_of(const Workload& workload);

Result<> validate(const Owner& owner);

}  // namespace consul_sync
