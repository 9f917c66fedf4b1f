#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "target/target.h"

namespace consul_sync::status {

/// The process that probes an owner's external services.
struct Writer {
  Owner owner;
  Result<std::optional<std::string>> description;  ///< It is unset if no writer is alive.
  std::optional<std::string> standby{};
  WriterNote note{};
};

/// Looks up each owner's writer. Only the catalog has writers, so any other target gives none.
std::vector<Writer> writers_of(Target& target, const std::set<Owner>& owners);

}  // namespace consul_sync::status
