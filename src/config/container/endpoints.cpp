#include "config/container/endpoints.h"

#include <algorithm>
#include <optional>
#include <set>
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
  Endpoint endpoint{settings.address, binding.port, looks_like_ipv6(binding.address)};
  if (!endpoint.address.empty()) return endpoint;
  endpoint.address = is_reachable_host(binding.address) ? binding.address : settings.default_address;
  return endpoint;
}

/// One `-p` usually gives a binding for each IP version, and their ports may differ.
const Binding& choose_binding(const std::vector<Binding>& bindings, const Settings& settings) {
  const bool wants_ipv6 = settings.address.empty() ? settings.prefer_ipv6 : looks_like_ipv6(settings.address);
  const auto found = std::ranges::find(
      bindings, wants_ipv6, [](const Binding& binding) { return looks_like_ipv6(binding.address); });
  return found != bindings.end() ? *found : bindings.front();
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
      endpoints[port] = on_host({settings.prefer_ipv6 ? "::" : "", port.number}, settings);
    } else if (!internal && published != container.published.end() && !published->second.empty()) {
      endpoints[port] = on_host(choose_binding(published->second, settings), settings);
    } else if (address && (internal || shares_network)) {
      endpoints[port] = {*address, port.number};
    }
  }
  return endpoints;
}

}  // namespace

std::string Endpoint::probed_host() const {
  if (!address.empty()) return address;
  return is_ipv6 ? "::1" : "127.0.0.1";
}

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
  for (auto& [port, endpoint] : endpoints) endpoint.address = address;
  return endpoints;
}

}  // namespace consul_sync::container
