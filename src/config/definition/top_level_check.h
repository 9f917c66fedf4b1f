#pragma once

#include <memory>

#include "config/fields/check_ranges.h"
#include "config/hcl/diagnostic.h"
#include "consul_sync/check.h"

namespace consul_sync::definition {

/// A check at the top level of a file. It names its service by ID, and that service may be in another file.
struct TopLevelCheck {
  ServiceId service{};
  Check check{};
  hcl::Range service_range{};
  fields::CheckRanges ranges{};
  std::shared_ptr<const hcl::Source> source{};  ///< Keeps the ranges valid.
};

/// A check at the top level of a file that names no service. It belongs to the node, and is never registered.
struct NodeCheck {
  CheckId id{};
  hcl::Diagnostic omission{};  ///< The warning that says so.
};

}  // namespace consul_sync::definition
