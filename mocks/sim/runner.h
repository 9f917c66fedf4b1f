#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/world.h"

namespace consul_sync::mocks {

struct Failure {
  Scenario steps;  ///< Up to the one that failed.
  std::string message;
};

std::optional<Failure> run_scenario(const Scenario& scenario, const Trace& trace = {});

/// Takes this many random steps, and then converges.
std::optional<Failure> simulate(std::uint64_t seed, std::size_t steps, Tally& tally);

/// The same failure, without the steps that it does not need.
Failure shrink(Failure failure);

}  // namespace consul_sync::mocks
