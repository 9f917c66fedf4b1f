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
  enum class Field { whole, name, id, port, address, meta, canary_meta, tagged_addresses, weights, proxy };

  std::size_t service{};  ///< Index into the workload's services.
  bool in_sidecar{};
  std::optional<std::size_t> check{};  ///< Index into the checks, where it is about one.
  Field field{};
  std::string key{};      ///< The entry of a map, where it is about one.
  std::string message{};  ///< Names the service, the value and the limit.
};

/// Everything that the agent would refuse, or accept and then mishandle.
std::vector<Violation> validate(const Workload& workload);

Result<> validate(const Owner& owner);

}  // namespace consul_sync
