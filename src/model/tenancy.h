#pragma once

#include <string_view>

// A tenancy is a Consul Enterprise namespace or partition.

namespace consul_sync {

/// Consul's free edition has this one alone, and refuses a request that names it.
inline constexpr std::string_view default_tenancy = "default";

/// The tenancy of a connection that is configured with this one, or with none.
constexpr std::string_view tenancy_in_use(std::string_view configured) {
  return configured.empty() ? default_tenancy : configured;
}

/// Whether a service that asks for this tenancy, or for none, ends up where the connection will list it.
constexpr bool same_tenancy(std::string_view asked, std::string_view configured) {
  return asked.empty() || asked == tenancy_in_use(configured);
}

}  // namespace consul_sync
