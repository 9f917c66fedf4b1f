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

  /// Whether the service has no owner, and the process may take it over by declaring its ID. `declared` is
  /// null if that declaration is not known.
  [[nodiscard]] bool may_adopt(const Service& registered, const ServiceSpec* declared) const {
    const bool matches =
        declared == nullptr || (declared->name == registered.name && declared->port == registered.port);
    return (adoption.unowned || (adoption.matching && matches)) &&
           marks::value_of(registered, marks::owner_key).empty();
  }
};

}  // namespace consul_sync::mocks
