#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

// The agent's JSON. Fields that we do not know are ignored; a reply of the wrong shape is `garbled`, and
// never an empty list.

namespace consul_sync::consul {

/// `/v1/agent/services`
Result<std::vector<Service>> parse_services(std::string_view body);

/// `/v1/agent/checks`
Result<std::vector<CheckState>> parse_checks(std::string_view body);

/// `/v1/agent/self`
Result<NodeName> parse_node_name(std::string_view body);

/// `/v1/catalog/node-services/NODE`. An unknown or hidden node is `not_found`.
Result<std::vector<Service>> parse_catalog_services(std::string_view body);

/// `/v1/health/node/NODE`
Result<std::vector<CheckState>> parse_catalog_checks(std::string_view body);

/// The JSON for `/v1/agent/check/update`. Output that is not UTF-8 is mended.
std::string ttl_update_body(Health health, const std::string& output);

}  // namespace consul_sync::consul
