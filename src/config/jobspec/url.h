#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::jobspec {

/// Whether the text starts with a URL scheme, such as `https:`.
bool has_scheme(std::string_view reference);

/// Resolves a URL reference against `scheme://authority` as Go's net/url does, which is what Nomad does with
/// a check's path: dot segments collapse, the path is escaped, and `//host/x` replaces the host.
Result<std::string> resolve_url(std::string_view scheme, std::string_view authority,
                                std::string_view reference);

}  // namespace consul_sync::jobspec
