#pragma once

#include <map>
#include <string>

#include "config/container/container.h"
#include "config/container/settings.h"

namespace consul_sync::container {

/// Where clients reach one port of a container.
struct Endpoint {
  std::string address;  ///< Empty means the node's address.
  int port{};
  bool is_ipv6{};

  /// Returns the host at which the agent probes the port.
  [[nodiscard]] std::string probed_host() const;
};

using Endpoints = std::map<Port, Endpoint>;

/// Returns the container's ports that clients can reach. `network_holder` is the container whose network it
/// uses, or else the container itself.
hcl::Outcome<Endpoints> endpoints_of(const Container& container, const Container& network_holder,
                                     const Settings& settings);

}  // namespace consul_sync::container
