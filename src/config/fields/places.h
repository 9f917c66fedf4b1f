#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "config/fields/fields.h"
#include "model/validate.h"

namespace consul_sync::fields {

/// Where the parts of one service were written, so that a rule of the model can point at the one that breaks
/// it.
struct Places {
  struct OfCheck {
    hcl::Range whole{};
    hcl::Range id{};
  };

  hcl::Range whole{};
  std::vector<std::pair<Violation::Field, hcl::Range>> parts{};
  std::map<std::pair<Violation::Field, std::string>, hcl::Range> keys{};  ///< Of the parts that are maps.
  std::vector<OfCheck> checks{};
  Boxed<Places> sidecar{};

  /// Jobs and definitions give these parts the same names.
  static Places of(const Fields& service);
  void add_keys(Violation::Field field, const std::vector<Pair>& pairs);
};

/// Reports each rule of the model that the workload breaks. There is one `Places` for each of its services.
void report_violations(const Workload& workload, std::span<const Places* const> places,
                       hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::fields
