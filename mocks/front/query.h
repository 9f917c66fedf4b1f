#pragma once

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

/// Bytes that are not UTF-8 become U+FFFD, as they do in Go.
http::Reply json_reply(const nlohmann::json& json, int status = 200);

}  // namespace consul_sync::mocks
