#pragma once

#include <vector>

#include "cli/console.h"
#include "runtime/apply.h"

namespace consul_sync::cli {

/// One result for each action of a plan.
using Outcomes = std::vector<Result<Outcome>>;

/// Applies the plan, with progress on a terminal and each failure on standard error. Unless `quiet`, it
/// prints a line for each success, and a summary.
Outcomes carry_out(Agent& agent, const Plan& plan, const NodeName& node, Console& console, bool quiet);

bool all_succeeded(const Outcomes& outcomes);

}  // namespace consul_sync::cli
