#pragma once

#include <vector>

#include "plan/action.h"
#include "plan/situation.h"

namespace consul_sync {

struct Difference {
  std::vector<FieldChange> changes;
  std::vector<CheckId> stale_checks;
  bool declaration_changed{};
  bool checks_missing{};

  [[nodiscard]] bool any() const {
    return declaration_changed || checks_missing || !changes.empty() || !stale_checks.empty();
  }
};

/// How a registered service and its sidecar differ from what is wanted. Compares only what was declared, and
/// allows for what the agent adds.
Difference diff(const Service& wanted, const Service& registered, const Situation& situation);

/// With tag override: whether the declared tags are those we last wrote, so that the present ones stay.
bool tags_are_overridable(const Service& wanted, const Service& registered);

}  // namespace consul_sync
