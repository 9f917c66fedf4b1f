#pragma once

#include <string_view>

// A tenancy is a Consul Enterprise namespace or partition.

namespace consul_sync {

/// Consul's free edition has only this tenancy, and refuses a request that names it.
inline constexpr std::string_view default_tenancy = "default";

/// The tenancy that a connection uses. `configured` is empty if none was configured.
constexpr std::string_view tenancy_in_use(std::string_view configured) {
  return configured.empty() ? default_tenancy : configured;
}

/// Whether a service would be registered in the tenancy that the connection lists. `asked` may be empty.
constexpr bool same_tenancy(std::string_view asked, std::string_view configured) {
  return asked.empty() || asked == tenancy_in_use(configured);
}

}  // namespace consul_sync
