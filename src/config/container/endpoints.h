#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/host_port.h"
#include "config/container/container.h"
#include "config/container/settings.h"

namespace consul_sync::container {

/// Where clients reach one port of a container.
struct Endpoint {
  enum class Place {
    container,  ///< At the container's own address.
    host,       ///< Published, or on the host's network.
    mesh,       ///< Published on every node by Swarm's routing mesh, which leads to any task of the service.
    loopback,   ///< Published on the host's loopback, while clients are on other hosts. It can be probed.
  };

  Place place{};
  std::string address;  ///< The service's address. Empty means the node's.
  std::string host;     ///< Where a connection goes. It is never empty.
  int port{};

  [[nodiscard]] std::string target() const { return host_and_port(host, port); }
};

using Endpoints = std::map<Port, Endpoint>;

/// Decides where a container's ports can be reached. The arguments must outlive it.
class EndpointFinder {
 public:
  /// `network_holder` is the container whose network it uses, or else the container itself.
  EndpointFinder(const Container& container, const Container& network_holder, const Settings& settings);

  /// Returns the port that the label `SERVICE_PORT` gives. Port 0 stands for a service with no port.
  [[nodiscard]] hcl::Outcome<std::optional<Port>> chosen_port() const;
  /// Returns those of the exposed, published and chosen ports that can be reached.
  [[nodiscard]] hcl::Outcome<Endpoints> endpoints(std::optional<Port> chosen) const;
  /// Says why a port has no endpoint, or why none has, and what to do.
  [[nodiscard]] std::string why_unreachable(std::optional<Port> port) const;
  /// Whether a port that is only exposed can be reached.
  [[nodiscard]] bool reaches_exposed_ports() const;

 private:
  [[nodiscard]] std::vector<std::string> candidate_networks() const;
  [[nodiscard]] std::optional<std::string> own_address() const;
  [[nodiscard]] bool has_lost_network() const;
  [[nodiscard]] std::optional<Port> port_published_as(int host_port) const;

  const Container& container_;
  const Container& holder_;
  const Settings& settings_;
  std::vector<std::string> networks_;  ///< As the label or the settings name them.
  bool is_internal_;
};

}  // namespace consul_sync::container
