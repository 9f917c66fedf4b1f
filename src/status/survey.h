#pragma once

#include <cstddef>
#include <functional>

#include "consul_sync/agent.h"
#include "status/diagnose.h"

namespace consul_sync::status {

/// Reads the agent and the catalog once, and reports on the services that the query selects.
Result<Findings> survey(Agent& agent, const Query& query);

/// Whether every awaited service is serving. If no inputs say what to expect, there must be at least one.
bool all_serving(const Findings& findings, const Query& query);

/// Is told before each pause how many services are not serving yet, and how much time is left. The count is
/// zero while the agent cannot be read or has no service to wait for.
using WaitProgress = std::function<void(std::size_t services, Duration left)>;

/// Repeats `survey` until `all_serving` holds or `limit` has passed, and returns the last result. It surveys
/// at least once.
Result<Findings> survey_until_serving(Agent& agent, const Query& query, Duration limit,
                                      const WaitProgress& on_progress);

}  // namespace consul_sync::status
