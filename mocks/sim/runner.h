#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/generator.h"

namespace consul_sync::mocks {

struct Failure {
  Scenario steps;  ///< The last one failed.
  std::string message;
};

std::optional<Failure> run_scenario(const Scenario& scenario, const Trace& trace = {});

/// Takes this many random steps, and then expects convergence.
std::optional<Failure> simulate(std::uint64_t seed, std::size_t steps, Statistics& statistics,
                                Roles roles = Roles::sometimes);

/// Returns the same failure without the steps that it does not need.
Failure shrink(Failure failure);

}  // namespace consul_sync::mocks
