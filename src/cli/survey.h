#pragma once

#include <optional>

#include "cli/console.h"
#include "cli/diagnose.h"
#include "consul_sync/agent.h"

namespace consul_sync::cli {

/// `--wait`
void declare_wait(Flags& flags, std::optional<Duration>& wait);

/// Asks the agent and the catalog until the awaited services are serving, or the time is up, and returns the
/// last answer. With a limit of zero it asks once.
Result<Findings> survey_until_passing(Agent& agent, const Question& question, Duration limit,
                                      Console& console);

/// Fails unless the wait succeeded, and then names each service that is not serving, and why.
Result<> require_passing(const Findings& findings, const Question& question, Duration waited);

}  // namespace consul_sync::cli
