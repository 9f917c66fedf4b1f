#pragma once

#include <cstdint>
#include <stdexcept>

namespace consul_sync::mocks {

/// An invariant that the product has broken, or a scenario's expectation that did not hold. It ends the run.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A counter that orders the events of a run. The clock cannot, because many events share one instant.
using LogicalTime = std::uint64_t;

}  // namespace consul_sync::mocks
