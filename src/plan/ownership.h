#pragma once

#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// What we may touch.
struct Ownership {
  Owner owner;
  bool adopt{};
  std::vector<Owner> adopt_from{};

  /// Whether it carries our owner, or a former one's.
  [[nodiscard]] bool owns(const Service& registered) const;

  /// Whether a service that we declare may take its ID.
  [[nodiscard]] bool may_overwrite(const Service& registered) const;

  /// Whether a check on a service that we may overwrite is ours to replace or remove.
  [[nodiscard]] bool owns(const CheckState& check, const Service& registered) const;
};

}  // namespace consul_sync
