#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"
#include "http/endpoint.h"

namespace consul_sync::consul {

/// Reads an address as the `consul` command does.
Result<http::Endpoint> parse_endpoint(std::string_view address, bool use_tls);

/// Percent-encodes all but the unreserved characters, so that the text is one path segment or query value.
std::string escape(std::string_view text);

}  // namespace consul_sync::consul
