#pragma once

#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::consul {

/// Ends a sentence about a connection that the agent refused.
inline constexpr std::string_view at_connection_limit =
    "this host has reached the agent's limit on connections (limits.http_max_conns_per_client, 200 by "
    "default)";

/// Turns an HTTP status and its body into a result. Only 200 is success.
Result<> interpret(int status, std::string_view body);

/// The same for a deregistration, where agents have three ways to say "already gone".
Result<> interpret_removal(int status, std::string_view body);

}  // namespace consul_sync::consul
