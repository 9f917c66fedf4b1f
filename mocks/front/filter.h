#pragma once

#include <functional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "agent/answer.h"

namespace consul_sync::mocks {

using Filter = std::function<bool(const nlohmann::json& item)>;

/// The part of Consul's `?filter=` that registrars use: `==`, `!=`, `in`, `not in` and `matches`, joined by
/// `and`. A selector must begin with a key of `specimen`. Anything else is refused, and never ignored.
Answer<Filter> parse_filter(const std::string& expression, const nlohmann::json& specimen);

}  // namespace consul_sync::mocks
