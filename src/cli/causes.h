#pragma once

#include <vector>

#include "cli/diagnose.h"

namespace consul_sync::cli {

/// All that keeps traffic from a service that the agent holds.
std::vector<Cause> causes_for(const Service& registered, const Observed& agent,
                              const Result<Observed>& catalog);

/// The worst of the service's checks and its node's.
Health health_of(const Service& registered, const Observed& agent);

}  // namespace consul_sync::cli
