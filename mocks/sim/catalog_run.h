#pragma once

#include <cstdint>

#include "sim/simulation.h"

namespace consul_sync::mocks {

/// Makes one random run with external services, which the steps of a scenario do not cover. It throws
/// `Violation` if a promise is broken, and gives `trace` a line for each thing that happens.
void simulate_catalog(std::uint64_t seed, const Trace& trace);

}  // namespace consul_sync::mocks
