#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"
#include "sim/step.h"

namespace consul_sync::mocks {

/// Reads a scenario file. An error begins `LINE:COLUMN:`.
Result<Scenario> parse_scenario(std::string_view text);

std::string format_scenario(const Scenario& scenario);

/// Returns the help text that describes every step.
std::string describe_steps();

}  // namespace consul_sync::mocks
