#pragma once

#include <cstdint>

#include "sim/simulation.h"

// Random runs for the two features that the scenario steps do not cover. Each throws `Violation` if a promise
// is broken, and gives `trace` a line for each thing that happens. docs/simulator.md says what they judge.

namespace consul_sync::mocks {

void simulate_roles(std::uint64_t seed, const Trace& trace);
void simulate_catalog(std::uint64_t seed, const Trace& trace);

/// These runs make only valid calls, so the product must accept each.
inline void require_accepted(const Result<>& result) {
  if (!result) throw Violation{"a valid call was refused: " + result.error().message};
}

}  // namespace consul_sync::mocks
