#pragma once

#include <string>
#include <vector>

#include "model/registration.h"
#include "model/reports.h"

namespace consul_sync {

struct DeclaredCheck {
  const Service* part;  ///< The service or the sidecar that has the check.
  const Check* check;
};

/// Returns the checks of a resolved service, and of its sidecar, that take reports and go by this name. A
/// check goes by its own name and by `SERVICE/NAME`, or by its service's name if it has none.
inline std::vector<DeclaredCheck> checks_named(const std::string& name, const Service& resolved) {
  std::vector<DeclaredCheck> named;
  for (const auto* part : with_sidecar(resolved)) {
    for (const auto& check : part->checks) {
      const bool fits = check.name.empty() ? name == part->name
                                           : name == check.name || name == part->name + '/' + check.name;
      if (fits && report_lifetime(check, *part)) named.push_back({part, &check});
    }
  }
  return named;
}

}  // namespace consul_sync
