#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "config/fields/check_ranges.h"
#include "config/fields/fields.h"
#include "model/validate.h"

namespace consul_sync::fields {

/// Where each part of one service was written. The model's rules know nothing of files, so this is what turns
/// a `Violation` into a file, line and column.
struct ServiceRanges {
  using Field = Violation::Field;

  hcl::Range whole{};
  /// A field that is a list, such as the upstreams, has one entry for each of its items, in order.
  std::vector<std::pair<Field, hcl::Range>> parts{};
  std::map<std::pair<Field, std::string>, hcl::Range> keys{};  ///< The keys of the fields that are maps.
  std::vector<CheckRanges> checks{};
  Boxed<ServiceRanges> sidecar{};

  /// Records the fields that jobs and definitions both write directly in a service's block.
  static ServiceRanges of(const Fields& service);
  void add(Field field, hcl::Range range) { parts.emplace_back(field, range); }
  void add_keys(Field field, const std::vector<Pair>& pairs);

  /// Where the field, or that item of it, was written. Returns `whole` if it was not written.
  [[nodiscard]] hcl::Range find(Field field, std::size_t item = 0) const;
};

/// Reports each rule of the model that the workload breaks, and the model's warnings.
/// `ranges` has one entry for each service. A null entry skips a service that already has an error, because
/// what else is wrong with that service may only follow from the error.
void report_violations(const Workload& workload, std::span<const ServiceRanges* const> ranges,
                       hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::fields
