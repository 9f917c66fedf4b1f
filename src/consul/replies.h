#pragma once

#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

// The agent's JSON. Fields that we do not know are ignored; a reply of the wrong shape is `garbled`, and
// never an empty list.

namespace consul_sync::consul {

/// `/v1/agent/services`
Result<std::vector<Service>> parse_services(const std::string& body);

/// `/v1/agent/checks`
Result<std::vector<CheckState>> parse_checks(const std::string& body);

/// `/v1/agent/self`
Result<NodeName> parse_node_name(const std::string& body);

/// `/v1/catalog/node-services/NODE`. An unknown or hidden node is `not_found`.
Result<std::vector<Service>> parse_catalog_services(const std::string& body);

/// `/v1/health/node/NODE`
Result<std::vector<CheckState>> parse_catalog_checks(const std::string& body);

}  // namespace consul_sync::consul
