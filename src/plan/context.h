#pragma once

#include "model/registration.h"
#include "plan/endpoint_index.h"
#include "plan/observed.h"
#include "plan/ownership.h"

namespace consul_sync {

/// Everything that the decision about one service depends on.
struct PlanContext {
  const Desired& desired;
  const EndpointIndex& desired_by_endpoint;
  const Observed& observed;
  /// What the agent held at an earlier list and has lost since. It is empty for a command that lists once.
  const Observed& lost;
  const Ownership& ownership;

  /// Whether a declared service, or its sidecar, has this ID.
  [[nodiscard]] bool is_wanted(const ServiceId& id) const { return find_holder(desired, id) != nullptr; }

  /// Returns the service that the agent has under this ID, if that service is ours.
  [[nodiscard]] const Service* find_ours(const ServiceId& id) const {
    const auto* registered = observed.find(id);
    return registered != nullptr && ownership.owns(*registered) ? registered : nullptr;
  }
};

}  // namespace consul_sync
