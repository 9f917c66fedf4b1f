#pragma once

#include <vector>

#include <tl/expected.hpp>

#include "conform/trial.h"

namespace consul_sync::mocks::conform {

/// Runs a fixed registrar twice with no fault, and returns what it registered both times. So a port, a tag or
/// a meta value that it picks at random is not judged. The error is the outcome of a run that went wrong.
tl::expected<std::vector<Wanted>, Outcome> find_baseline(const Trial::Setting& setting);

}  // namespace consul_sync::mocks::conform
