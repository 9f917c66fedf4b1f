#pragma once

#include <cstddef>
#include <string_view>

#include "consul_sync/result.h"
#include "http/http_client.h"

namespace consul_sync::consul {

/// Words the failure of a request to the agent, which had these limits.
Error explain(const http::Failure& failure, const http::Endpoint& agent, Duration timeout,
              std::size_t max_reply_bytes);

/// Turns an HTTP status and its body into a result. Only 200 is success.
Result<> interpret(int status, std::string_view body);

/// The same for a deregistration, where agents have three ways to say "already gone".
Result<> interpret_removal(int status, std::string_view body);

}  // namespace consul_sync::consul
