#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/interfaces.h"

namespace consul_sync::jobspec {

/// A `host_network` block of a Nomad client's configuration. It selects the addresses of the host that match
/// both its range and its interface. An empty one of the two matches every address.
struct HostNetwork {
  std::string cidr{};
  std::string interface{};
};

bool is_cidr(const std::string& text);

/// Chooses the address of a host network from `candidates`. It prefers IPv4, and takes a link-local address
/// last. If no candidate matches, a range of exactly one address gives that address, so that a job can be
/// rendered on another machine than the node.
std::optional<std::string> address_in(const HostNetwork& network,
                                      std::span<const InterfaceAddress> candidates);

}  // namespace consul_sync::jobspec
