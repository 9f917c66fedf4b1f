#pragma once

#include <functional>

#include "plan/observed.h"
#include "plan/ownership.h"

namespace consul_sync {

/// All that the plan for one service depends on, besides the service.
struct Situation {
  const Observed& observed;
  /// What the agent held at an earlier look and has since lost. Only a running syncer remembers any.
  const Observed& lost;
  const Ownership& ownership;
  /// Whether a declared service, or its sidecar, has this ID.
  std::function<bool(const ServiceId&)> is_wanted;
};

/// A service's place in a registration. The agent fills in what a sidecar leaves empty.
enum class Role { parent, sidecar };

inline Role role_of(const Service& part, const Service& parent) {
  return &part == &parent ? Role::parent : Role::sidecar;
}

}  // namespace consul_sync
