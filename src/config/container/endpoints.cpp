#include "config/container/endpoints.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "base/host_port.h"
#include "config/container/keys.h"

namespace consul_sync::container {
namespace {

bool looks_like_ipv6(const std::string& address) { return address.find(':') != address.npos; }

/// Returns the networks to take the container's address from, with the preferred one first.
std::vector<std::string> candidate_networks(const Container& container, const Settings& settings) {
  if (!settings.networks.empty()) return settings.networks;
  std::vector<std::string> names{container.network_mode == "default" ? "bridge" : container.network_mode};
  for (const auto& [name, addresses] : container.networks) names.push_back(name);
  return names;
}

std::optional<std::string> own_address(const Container& container, const Settings& settings) {
  for (const auto& name : candidate_networks(container, settings)) {
    const auto joined = container.networks.find(name);
    if (joined == container.networks.end()) continue;
    const auto& [ipv4, ipv6] = joined->second;
    if (!ipv6.empty() && (settings.prefer_ipv6 || ipv4.empty())) return ipv6;
    if (!ipv4.empty()) return ipv4;
  }
  return {};
}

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

Endpoints endpoints_without_label(const Container& container, const Container& holder,
                                  const Settings& settings) {
  const bool shares_network = &holder != &container;
  auto ports = container.exposed;
  // Each member of a Podman pod lists the ports of the whole pod, so a member's own exposed ports are
  // preferred.
  if (!shares_network || ports.empty()) {
    for (const auto& [port, bindings] : container.published) ports.insert(port);
  }
  const bool internal = settings.internal || !settings.networks.empty();
  const auto address = own_address(holder, settings);

  Endpoints endpoints;
  for (const auto port : ports) {
    const auto published = container.published.find(port);
    if (holder.network_mode == "host") {
      endpoints[port] = on_host({.port = port.number}, settings);
    } else if (!internal && published != container.published.end() && !published->second.empty()) {
      endpoints[port] = on_best_binding(published->second, settings);
    } else if (address && (internal || shares_network)) {
      endpoints[port] = {Endpoint::Place::container, *address, *address, port.number};
    }
  }
  return endpoints;
}

}  // namespace

hcl::Outcome<Endpoints> endpoints_of(const Container& container, const Container& network_holder,
                                     const Settings& settings) {
  auto endpoints = endpoints_without_label(container, network_holder, settings);
  const auto label = std::ranges::find(container.labels, settings.address_label, &Setting::name);
  if (endpoints.empty() || settings.address_label.empty() || label == container.labels.end() ||
      label->value.empty())
    return endpoints;

  // The label may give a network prefix too, as in 10.0.0.5/16.
  const auto address = label->value.substr(0, label->value.find('/'));
  if (!is_reachable_host(address))
    return bad_key(*label, "must be one IP address or host name, with no port");
  for (auto& [port, endpoint] : endpoints) {
    if (endpoint.place != Endpoint::Place::loopback) endpoint.address = endpoint.host = address;
  }
  return endpoints;
}

}  // namespace consul_sync::container
