#pragma once

#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"

// The network interfaces of this host.

namespace consul_sync {

struct InterfaceAddress {
  std::string interface{};
  std::string address{};
};

/// Returns the addresses of the interfaces that are up.
std::vector<InterfaceAddress> addresses_of_this_host();

/// Returns the first address of the interface that has the default route. IPv4's route is preferred.
std::optional<std::string> default_route_address();

/// Asks the system's resolver, and blocks until it answers. It gives at least one address, in the order in
/// which to try them.
Result<std::vector<std::string>> system_addresses_of(const std::string& name);

/// Whether an IP address, or any address of a host name, is loopback or belongs to one of the interfaces.
bool is_this_host(const std::string& host);

}  // namespace consul_sync
