#pragma once

#include <nlohmann/json_fwd.hpp>

#include "agent/catalog.h"

namespace consul_sync::mocks {

using Json = nlohmann::json;

Json encode_service(const Service& service, Profile profile);
/// The catalog writes empty parts that the agent leaves out, and the other way round.
Json encode_catalog_service(const Service& service);
Json encode_check(const ListedCheck& check, Profile profile);
Json encode_node(const NodeName& node);
Json encode_self(const NodeName& node, Profile profile);

}  // namespace consul_sync::mocks
