#include "config/container/endpoints.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/scanning.h"
#include "base/text.h"
#include "config/container/deployment.h"
#include "config/container/keys.h"

namespace consul_sync::container {
namespace {

Endpoint on_host(const Binding& binding, const Settings& settings) {
  if (is_loopback(binding.address) &&
      !is_loopback(settings.address.empty() ? settings.node_address() : settings.address))
    return {Endpoint::Place::loopback, binding.address, binding.address, binding.port};

  auto address = settings.address;
  if (address.empty())
    address = is_reachable_host(binding.address) ? binding.address : settings.default_address;
  return {Endpoint::Place::host, address, address.empty() ? settings.node_address() : address, binding.port};
}

/// One `-p` usually gives a binding for each IP version, and their ports may differ. The best binding is one
/// that listens at the address which clients get.
Endpoint on_best_binding(const std::vector<Binding>& bindings, const Settings& settings) {
  const auto merit = [&](const Binding& binding) {
    const auto endpoint = on_host(binding, settings);
    const bool is_ipv6 = looks_like_ipv6(binding.address);
    const bool listens_there = is_reachable_host(binding.address) ? binding.address == endpoint.host
                                                                  : is_ipv6 == looks_like_ipv6(endpoint.host);
    return std::tuple{endpoint.place == Endpoint::Place::host, listens_there,
                      is_ipv6 == settings.prefer_ipv6};
  };
  return on_host(*std::ranges::max_element(bindings, {}, merit), settings);
}

std::vector<std::string> named_networks(const Container& container, const Settings& settings) {
  const auto* label = container.find_label(network_label);
  return label != nullptr ? std::vector{label->value} : settings.networks;
}

/// The label may give a network prefix too, as in 10.0.0.5/16.
hcl::Outcome<Endpoints> at_address_in(const Setting& label, Endpoints endpoints) {
  const auto address = label.value.substr(0, label.value.find('/'));
  if (!is_reachable_host(address)) return bad_key(label, "must be one IP address or host name, with no port");
  for (auto& [port, endpoint] : endpoints) {
    if (endpoint.place != Endpoint::Place::loopback) endpoint.address = endpoint.host = address;
  }
  return endpoints;
}

}  // namespace

EndpointFinder::EndpointFinder(const Container& container, const Container& network_holder,
                               const Settings& settings)
    : container_(container),
      holder_(network_holder),
      settings_(settings),
      networks_(named_networks(container, settings)),
      is_internal_(settings.internal || !networks_.empty()) {}

hcl::Outcome<std::optional<Port>> EndpointFinder::chosen_port() const {
  const auto* label = container_.find_label(port_label);
  if (label == nullptr) return std::nullopt;
  if (trimmed(label->value) == "0") return Port{};
  if (const auto port = Port::parse(trimmed(label->value))) return port;
  return bad_key(*label,
                 "must be a port of the container, such as 8080 or 53/udp, or 0 for a service with no port");
}

hcl::Outcome<Endpoints> EndpointFinder::endpoints(std::optional<Port> chosen) const {
  if (has_lost_network()) return {};
  const bool shares_network = &holder_ != &container_;
  auto ports = container_.exposed;
  // Each member of a Podman pod lists the ports of the whole pod, so a member's own exposed ports are
  // preferred.
  if (!shares_network || ports.empty()) {
    for (const auto& [port, bindings] : container_.published) ports.insert(port);
  }
  if (!is_internal_) {
    for (const auto& [port, on_nodes] : container_.mesh_ports) ports.insert(port);
  }
  if (chosen) ports.insert(*chosen);
  const auto address = own_address();

  Endpoints endpoints;
  for (const auto port : ports) {
    const auto published = container_.published.find(port);
    if (holder_.network_mode == "host" || (!is_internal_ && port.number == 0)) {
      endpoints[port] = on_host({.port = port.number}, settings_);
    } else if (!is_internal_ && published != container_.published.end() && !published->second.empty()) {
      endpoints[port] = on_best_binding(published->second, settings_);
    } else if (!is_internal_ && container_.mesh_ports.contains(port)) {
      endpoints[port] = on_host({.port = container_.mesh_ports.at(port)}, settings_);
      endpoints[port].place = Endpoint::Place::mesh;
    } else if (address && reaches_exposed_ports()) {
      endpoints[port] = {Endpoint::Place::container, *address, *address, port.number};
    }
  }
  const auto* label =
      settings_.address_label.empty() ? nullptr : container_.find_label(settings_.address_label);
  if (endpoints.empty() || label == nullptr) return endpoints;
  return at_address_in(*label, std::move(endpoints));
}

std::string EndpointFinder::why_unreachable(std::optional<Port> port) const {
  if (has_lost_network()) {
    return fmt::format(
        "it uses the network of container {}, which has ended since this one started; restart both",
        in_quotes(holder_.name));
  }
  if (is_internal_ && holder_.network_mode != "host" && !own_address()) {
    if (networks_.empty()) return "it has no address of its own";
    return fmt::format("it has no address on the network {}", fmt::join(networks_, " or "));
  }
  if (const auto inner = port ? port_published_as(port->number) : std::nullopt) {
    return fmt::format("{} is the port on the host; write the port in the container, which is {}",
                       port->number, inner->number);
  }
  const auto subject = port ? "port " + port->str() + " is not" : "no port is";
  if (reaches_exposed_ports())
    return subject + " exposed; expose it, or give it in the label SERVICE_PORT, where 0 means no port";
  if (swarm_service_of(container_))
    return subject + " published, on the host or so far through the routing mesh";
  return subject +
         " published; publish it, or register the container's own address with the label SERVICE_NETWORK";
}

bool EndpointFinder::reaches_exposed_ports() const {
  return is_internal_ || holder_.network_mode == "host" || container_.network_holder();
}

/// The preferred network comes first.
std::vector<std::string> EndpointFinder::candidate_networks() const {
  auto names = networks_;
  for (const auto& name : networks_) {
    if (const auto whole = network_in_project(container_, name)) names.push_back(*whole);
  }
  if (!names.empty()) return names;
  names.push_back(holder_.network_mode == "default" ? "bridge" : holder_.network_mode);
  for (const auto& [name, addresses] : holder_.networks) names.push_back(name);
  // Only the routing mesh sends traffic over Swarm's ingress network.
  if (swarm_service_of(holder_)) {
    std::ranges::stable_partition(names,
                                  [&](const std::string& name) { return name != holder_.ingress_network; });
  }
  return names;
}

std::optional<std::string> EndpointFinder::own_address() const {
  for (const auto& name : candidate_networks()) {
    const auto joined = holder_.networks.find(name);
    if (joined == holder_.networks.end()) continue;
    const auto& [ipv4, ipv6] = joined->second;
    if (!ipv6.empty() && (settings_.prefer_ipv6 || ipv4.empty())) return ipv6;
    if (!ipv4.empty()) return ipv4;
  }
  return {};
}

/// A holder that starts again gets a new network namespace, and its members stay in the old one.
bool EndpointFinder::has_lost_network() const {
  using enum Container::State;
  if (&holder_ == &container_ || holder_.network_mode == "host") return false;
  return holder_.state == stopped || holder_.state == restarting || holder_.started_after(container_);
}

std::optional<Port> EndpointFinder::port_published_as(int host_port) const {
  for (const auto& [port, bindings] : container_.published) {
    if (port.number != host_port && std::ranges::count(bindings, host_port, &Binding::port) > 0) return port;
  }
  return {};
}

}  // namespace consul_sync::container
