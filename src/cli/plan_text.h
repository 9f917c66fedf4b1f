#pragma once

#include <string>

#include "cli/style.h"
#include "plan/plan.h"

namespace consul_sync::cli {

/// A paragraph for each action, with old and new values, and then a summary line.
std::string plan_text(const Plan& plan, Style style);

/// One line on an action that has been carried out.
std::string outcome_text(const Action& action, Outcome outcome, Style style);

}  // namespace consul_sync::cli
