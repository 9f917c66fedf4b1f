#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/action.h"
#include "plan/context.h"
#include "plan/field_changes.h"

// What a plan must know about the node of an external service. For any other service, nothing is returned.

namespace consul_sync {

/// Returns how two nodes of one name differ. The fields' names start with `node.`.
std::vector<FieldChange> node_changes(const ExternalNode& wanted, const ExternalNode& registered);

/// Whether a write may change the registered node: it is ours, or we are told to adopt it.
bool may_change_node(const ExternalNode& wanted, const ExternalNode& registered, const Ownership& ownership);

/// Returns how the service's node differs from its declaration, if the node is ours to change.
std::vector<FieldChange> own_node_changes(const Service& wanted, const Service& registered,
                                          const PlanContext& context);

/// If the service's node exists and must stay as it is, returns the service as it is to be written there. It
/// carries the declared address itself if the node has another. A node with no owner is adopted only if all
/// its services are declared.
std::optional<Service> placed_on_foreign_node(const Service& wanted, const PlanContext& context);

/// Returns an error if the service's node has an agent, is in another datacenter or has no address, or if
/// another service declares it differently.
std::optional<Error> find_node_conflict(const Service& wanted, const PlanContext& context);

/// Returns a hash of the service's node, which the service's own digest leaves out.
std::string node_digest_of(const Service& service);

/// Whether the service's node asks for consul-esm, and one is alive or may be.
bool is_left_to_esm(const Service& service, const Observed& observed);

/// Whether the action would take back what a process with other declarations has done: a registration, an
/// edit, or a removal that we have seen.
bool undoes_other_writer(const Action& action, const PlanContext& context);

}  // namespace consul_sync
