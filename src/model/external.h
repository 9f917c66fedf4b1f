#pragma once

#include <chrono>
#include <string>

#include "consul_sync/workload.h"

// An external service is one on a node that has no agent.
//
// In the catalog an ID is unique only on its node, and the engine needs IDs that are unique everywhere. So
// inside consul-sync, the IDs of external services and their checks are qualified: they include the node's
// name, as in `rds-1/postgres`. The catalog holds the plain IDs.

namespace consul_sync::external {

/// With the empty ID, this gives the ID under which the node's own checks are listed.
ServiceId qualified(const NodeName& node, const ServiceId& id);
/// The node's name goes where Consul's own check IDs have their service's ID.
CheckId qualified(const NodeName& node, const CheckId& id);

/// Qualifies the IDs of an external service and its checks, unless the service's ID has that form already. A
/// service with no ID gets its name, as in Consul.
void qualify_ids(Service& service);

/// Returns the node's part of the ID. It is in lowercase, because the catalog ignores case.
NodeName node_of(const ServiceId& qualified_id);
ServiceId plain(const ServiceId& qualified_id);
CheckId plain(const NodeName& node, const CheckId& qualified_id);

/// Returns the ID that the catalog or the agent has for any service.
ServiceId stored_id_of(const Service& service);
/// Returns the ID under which the checks of any service's node are listed.
ServiceId node_checks_id_of(const Service& service);

/// Returns the host that clients are given for an external service, or "" for any other service.
std::string host_of(const Service& service);

/// Whether the node's meta asks consul-esm to probe its checks. We probe them while no consul-esm is alive.
bool asks_for_esm(const Meta& node_meta);

/// Whether the service is external, and has a check that only a running consul-sync would probe.
bool needs_writer(const Service& service, bool has_checks, bool esm_is_alive);

/// The interval of a check in the catalog that gives none. consul-esm has the same default.
inline constexpr Duration default_interval = std::chrono::seconds{30};

/// The check that the servers keep for each node that has an agent.
inline CheckId agent_check_id() { return "serfHealth"; }

}  // namespace consul_sync::external
