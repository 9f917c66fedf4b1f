#pragma once

#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

// These functions read the agent's JSON. They ignore fields that they do not know. A reply of the wrong shape
// is a `garbled` error, and never an empty list.

namespace consul_sync::consul {

/// Removes what the agent adds to a listed service and would refuse in a registration: the port beside named
/// ports, and upstreams from central configuration. The functions below do this to every service.
void make_registrable(Service& listed);

/// `/v1/agent/services`
Result<std::vector<Service>> parse_services(const std::string& body);

/// `/v1/agent/checks`
Result<std::vector<CheckState>> parse_checks(const std::string& body);

/// `/v1/agent/self`
Result<NodeName> parse_node_name(const std::string& body);
Result<std::string> parse_own_address(const std::string& body);

/// `/v1/agent/members`
Result<std::vector<std::string>> parse_member_addresses(const std::string& body);

/// `/v1/catalog/nodes`
Result<std::vector<NodeName>> parse_node_names(const std::string& body);

/// `/v1/catalog/node-services/NODE`. An unknown or hidden node is `not_found`.
Result<std::vector<Service>> parse_catalog_services(const std::string& body);

/// `/v1/health/node/NODE`
Result<std::vector<CheckState>> parse_catalog_checks(const std::string& body);

}  // namespace consul_sync::consul
