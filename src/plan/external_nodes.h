#pragma once

#include <optional>
#include <vector>

#include "plan/context.h"
#include "plan/field_changes.h"

// What a plan must know about the node of an external service. For any other service, nothing is returned.

namespace consul_sync {

/// Returns how two nodes of one name differ. The fields' names start with `node.`.
std::vector<FieldChange> node_changes(const ExternalNode& wanted, const ExternalNode& registered);

/// Returns how the service's node differs from its declaration, if the node is ours to change.
std::vector<FieldChange> own_node_changes(const Service& wanted, const Service& registered,
                                          const Ownership& ownership);

/// Returns an error if the service's node has an agent, or if another service declares it differently.
std::optional<Error> find_node_conflict(const Service& wanted, const PlanContext& context);

}  // namespace consul_sync
