#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "agent/api.h"
#include "http/message.h"

namespace consul_sync::mocks {

/// A request that has been routed.
struct Query {
  const http::Request& request;
  std::string id;  ///< What follows the route's prefix, decoded.

  [[nodiscard]] bool has(const std::string& name) const { return request.query.contains(name); }
  [[nodiscard]] std::string get(const std::string& name) const { return http::value_of(request.query, name); }
};

/// Reads a boolean as Go's `strconv.ParseBool` does.
inline std::optional<bool> parse_go_bool(const std::string& text) {
  for (const auto* word : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (text == word) return true;
  }
  for (const auto* word : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (text == word) return false;
  }
  return {};
}

/// Bytes that are not UTF-8 become U+FFFD, as they do in Go.
http::Reply json_reply(const nlohmann::json& json, int status = 200);

}  // namespace consul_sync::mocks
