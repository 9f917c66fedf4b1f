#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "agent/answer.h"

namespace consul_sync::mocks {

/// Returns the items of a list for which an expression of Consul's `?filter=` holds. A selector must begin
/// with a key of `specimen`. The empty expression keeps every item.
Answer<nlohmann::json> filtered(nlohmann::json items, const std::string& expression,
                                const nlohmann::json& specimen);

}  // namespace consul_sync::mocks
