#pragma once

#include "plan/next_step.h"

namespace consul_sync {

/// Changes the write of a service whose task has restarted, so that its checks start critical. The old task's
/// health says nothing about the new one. The lease and maintenance mode stay.
void discard_health(Step& step, const PlanContext& context);

}  // namespace consul_sync
