#pragma once

#include <optional>

#include "consul_sync/result.h"
#include "plan/context.h"

namespace consul_sync {

/// Returns an error if writing this service would touch someone else's service or check.
std::optional<Error> find_conflict(const Service& wanted, const PlanContext& context);

}  // namespace consul_sync
