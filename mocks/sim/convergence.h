#pragma once

#include <string>

#include "sim/host.h"

namespace consul_sync::mocks {

/// Throws `Broken` unless the agent and the catalog hold just what the host wants, and its reconciler says
/// so. A service may be missing only because someone else holds an ID of its, and then that must be reported.
/// Nothing is asked of services named `spared`.
void expect_converged(const Host& host, const Node& node, const std::string& spared);

}  // namespace consul_sync::mocks
