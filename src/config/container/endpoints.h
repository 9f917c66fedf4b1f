#pragma once

#include <map>
#include <string>

#include "base/host_port.h"
#include "config/container/container.h"
#include "config/container/settings.h"

namespace consul_sync::container {

/// Where clients reach one port of a container.
struct Endpoint {
  enum class Place {
    container,  ///< At the container's own address.
    host,       ///< Published, or on the host's network.
    loopback,   ///< Published on the host's loopback, while clients are on other hosts. It can be probed.
  };

  Place place{};
  std::string address;  ///< The service's address. Empty means the node's.
  std::string host;     ///< Where a connection goes. It is never empty.
  int port{};

  [[nodiscard]] std::string target() const { return host_and_port(host, port); }
};

using Endpoints = std::map<Port, Endpoint>;

/// Returns the container's ports that can be reached. `network_holder` is the container whose network it
/// uses, or else the container itself.
hcl::Outcome<Endpoints> endpoints_of(const Container& container, const Container& network_holder,
                                     const Settings& settings);

}  // namespace consul_sync::container
