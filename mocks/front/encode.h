#pragma once

#include <nlohmann/json_fwd.hpp>

#include "agent/catalog.h"

namespace consul_sync::mocks {

using Json = nlohmann::json;

inline constexpr auto datacenter_name = "dc1";
inline constexpr auto agent_address = "127.0.0.1";

inline const char* version_of(Profile profile) { return profile == Profile::v1_7 ? "1.7.3" : "1.22.0"; }

Json encode_service(const Service& service, Profile profile);
/// The catalog writes empty parts that the agent leaves out, and the other way round.
Json encode_catalog_service(const Service& service);
Json encode_check(const ListedCheck& check, Profile profile);
Json encode_node(const NodeName& node);
Json encode_self(const NodeName& node, Profile profile);

/// Turns a list into an object, in which each item is under its own value of `key`.
Json keyed_by(const char* key, const Json& items);

// An item with every field that a filter may select.
Json service_specimen();
Json check_specimen();

}  // namespace consul_sync::mocks
