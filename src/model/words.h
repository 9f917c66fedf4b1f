#pragma once

#include <optional>
#include <string_view>

#include "consul_sync/workload.h"

namespace consul_sync {

// Consul's words for the model's enumerations. A default that Consul leaves out is "".

std::string_view to_word(Health health);
std::string_view to_word(ServiceKind kind);
std::string_view to_word(MeshGatewayMode mode);
std::string_view to_word(ProxyMode mode);
std::string_view to_word(Upstream::Type type);

/// The reverse of `to_word`, for each of the enumerations above.
template <class Enum>
std::optional<Enum> from_word(std::string_view word);

/// The `Type` that the agent reports for a check with this probe.
std::string_view type_of(const Probe& probe);

}  // namespace consul_sync
