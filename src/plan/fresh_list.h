#pragma once

#include "plan/next_step.h"

namespace consul_sync {

/// Whether this step may be taken only from a list that was read after the step became due. An older list is
/// enough for the others, which is why most changes cost one request.
bool needs_fresh_list(const ServiceId& id, const Step& step, const PlanContext& context, bool has_stopped);

}  // namespace consul_sync
