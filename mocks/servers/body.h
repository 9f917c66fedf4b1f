#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace consul_sync::mocks {

/// Parses the body of a write to the servers. Consul takes its keys in any case, so the result spells each
/// known key as the API's documentation does. Throws if the body is not JSON.
nlohmann::json parse_catalog_body(const std::string& body);

/// The IDs and names of the services, and the IDs of the checks, that such a body is about. A body that is
/// not JSON has none.
std::vector<std::string> subjects_of_catalog_body(const std::string& body);

}  // namespace consul_sync::mocks
