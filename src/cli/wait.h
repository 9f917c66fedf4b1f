#pragma once

#include <optional>

#include "cli/console.h"
#include "cli/declared.h"
#include "consul_sync/agent.h"
#include "status/diagnose.h"

namespace consul_sync::cli {

/// Declares `--wait`.
void declare_wait(Flags& flags, std::optional<Duration>& wait);

/// The query for the services that the inputs declare. It points into `declared`.
status::Query query_for(const Declared& declared);

/// Calls `status::survey_until_serving`, and shows its progress on a terminal.
Result<status::Findings> survey_with_progress(Agent& agent, const status::Query& query, Duration limit,
                                              Console& console);

/// Fails if the wait ran out. The message names each service that is not serving, with the causes.
Result<> require_serving(const status::Findings& findings, const status::Query& query, Duration waited);

/// Waits for the declared services, and fails as `require_serving` does.
Result<> wait_until_serving(Agent& agent, const Declared& declared, Duration limit, Console& console);

}  // namespace consul_sync::cli
