#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "consul_sync/agent.h"

namespace consul_sync::mocks::conform {

/// A service on the agent, with its checks.
struct Instance {
  Service service{};
  std::vector<CheckState> checks{};          ///< Those that the registrar made.
  std::vector<CheckState> foreign_checks{};  ///< Those of maintenance mode and of other tools.

  /// Whether a client that asks for a passing instance gets this one.
  [[nodiscard]] bool is_passing() const {
    const auto passes = [](const CheckState& check) { return check.health == Health::passing; };
    return std::ranges::all_of(checks, passes) && std::ranges::all_of(foreign_checks, passes);
  }
};

/// What the agent holds at one moment.
struct View {
  std::vector<Instance> instances{};   ///< Those that the registrar made.
  std::vector<Instance> neighbours{};  ///< Those whose IDs someone else registered.

  [[nodiscard]] std::vector<Instance> named(const std::string& name) const {
    auto found = instances;
    std::erase_if(found, [&](const Instance& instance) { return instance.service.name != name; });
    return found;
  }
};

}  // namespace consul_sync::mocks::conform
