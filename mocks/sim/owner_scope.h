#pragma once

#include <string>

#include "model/marks.h"
#include "sim/spec.h"

namespace consul_sync::mocks {

/// Which registered services a process may change. The product's own rule is not used, since it is under
/// test.
struct OwnerScope {
  std::string owner;
  Adoption adoption{};

  /// Whether the service carries this owner's mark.
  [[nodiscard]] bool has_marked(const Service& registered) const {
    return marks::value_of(registered, marks::owner_key) == owner;
  }

  /// Whether the service is this owner's, or that of the former owner whom it adopts from.
  [[nodiscard]] bool owns(const Service& registered) const {
    const auto mark = marks::value_of(registered, marks::owner_key);
    return mark == owner || (!mark.empty() && mark == adoption.from);
  }

  /// Whether the service has no owner, and the process may take it over by declaring its ID.
  [[nodiscard]] bool may_adopt(const Service& registered) const {
    return adoption.unowned && marks::value_of(registered, marks::owner_key).empty();
  }
};

}  // namespace consul_sync::mocks
