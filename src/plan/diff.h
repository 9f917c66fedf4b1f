#pragma once

#include <vector>

#include "plan/context.h"
#include "plan/field_changes.h"

namespace consul_sync {

struct Difference {
  std::vector<FieldChange> changes{};
  std::vector<CheckId> stale_checks{};  ///< Checks of ours that the agent holds and that are not declared.
  bool declaration_changed{};           ///< The digest differs.
  bool roles_changed{};                 ///< The roles mark differs.
  bool checks_missing{};                ///< A declared check is absent, or is of another type.

  [[nodiscard]] bool any() const {
    return declaration_changed || checks_missing || !changes.empty() || !stale_checks.empty();
  }
};

/// How a registered service and its sidecar differ from what is wanted. Compares only what was declared, and
/// allows for what the agent adds.
Difference diff(const Service& wanted, const Service& registered, const PlanContext& context);

}  // namespace consul_sync
