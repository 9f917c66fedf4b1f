#include "config/jobspec/site.h"

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {

void Bindings::bind(const std::string& label, const BoundPort& port, const Node& node) {
  ports[label] = port;
  const auto missing = port.host ? "" : label;
  const bool is_at_node = port.address.empty() && !port.is_for_sidecar;
  auto ip = is_at_node ? node.address() : port.address;
  if (ip.empty()) ip = loopback;
  const bool assumes_loopback = is_at_node && !node.find_address;
  const Builtin address{ip, {}, assumes_loopback, port.problem};
  const Builtin both{host_and_port(ip, port.host.value_or(0)), missing, assumes_loopback, port.problem};
  const Builtin outer{std::to_string(port.host.value_or(0)), missing};
  const Builtin inner = port.to > 0 ? Builtin{std::to_string(port.to)} : outer;
  builtins[variable_name("NOMAD_IP_", label)] = address;
  builtins[variable_name("NOMAD_ADDR_", label)] = both;
  builtins[variable_name("NOMAD_PORT_", label)] = inner;
  builtins[variable_name("NOMAD_HOST_PORT_", label)] = outer;
  // Nomad leaves the dashes in these three.
  builtins["NOMAD_HOST_IP_" + label] = address;
  builtins["NOMAD_HOST_ADDR_" + label] = both;
  builtins["NOMAD_ALLOC_PORT_" + label] = inner;
}

const BoundPort* Site::find(std::string_view label) const {
  for (const auto* bindings : {of_task, &of_group}) {
    if (bindings == nullptr) continue;
    if (const auto found = bindings->ports.find(label); found != bindings->ports.end()) return &found->second;
  }
  return nullptr;
}

int Site::host_port(const Text& port) const {
  if (port.empty()) return 0;
  auto& context = runtime.context();
  if (const auto* bound = find(port.value)) {
    if (!bound->host) context.report_missing_port(port.range, port.value);
    return bound->host.value_or(0);
  }
  if (const auto number = parse_number<int>(port.value)) {
    if (*number < 1 || *number > highest_port) {
      context.error(port.range, fmt::format("port {} is outside 1 to {}", *number, highest_port));
    }
    return *number;
  }
  auto hint = context.did_you_mean(port.value, [&] {
    fields::Names labels;
    for (const auto* bindings : {of_task, &of_group}) {
      if (bindings == nullptr) continue;
      for (const auto& entry : bindings->ports) labels.emplace_back(entry.first);
    }
    return labels;
  });
  if (hint.empty())
    hint = fmt::format("add to the group's network block: port {} {{}}", in_quotes(port.value));
  context.error(port.range, fmt::format("no network declares the port {}", in_quotes(port.value)),
                std::move(hint));
  return 0;
}

int Site::inner_port(const Text& port) const {
  if (const auto* bound = find(port.value); bound != nullptr && bound->to > 0) return bound->to;
  if (task == nullptr || !task->port_map.contains(port.value)) return host_port(port);
  if (const int mapped = task->port_map.at(port.value); mapped != 0) return mapped;
  const auto& context = runtime.context();
  context.diagnostics.add(context.guess(port.range, "this port's number inside the container is not known",
                                        "write it as a number in port_map"));
  return host_port(port);
}

Endpoint Site::endpoint(const std::string& address, AddressMode mode, const Text& port) const {
  if (mode == AddressMode::driver || mode == AddressMode::alloc) {
    if (allocation.address.empty() && !runtime.context().on_any_node) {
      runtime.context().error(port.range, "this address_mode needs the allocation's own address",
                              runtime.context().advice(Hint::give_alloc_address));
    }
    return {allocation.address, inner_port(port)};
  }
  if (mode == AddressMode::automatic && !address.empty()) return {address, host_port(port)};
  if (const auto* bound = find(port.value)) {
    if (bound->problem) runtime.context().diagnostics.add(*bound->problem);
    return {bound->address, host_port(port)};
  }
  const bool has_network = task != nullptr ? task->network.has_value() : group.network.has_value();
  return {port.empty() && has_network ? allocation.host_address : "", host_port(port)};
}

std::string Site::probe_target(const ServiceSpec& service, const std::string& address, AddressMode mode,
                               const Text& port) const {
  const auto probed = endpoint(address, mode, port);
  if (!probed.address.empty()) return host_and_port(probed.address, probed.port);
  const auto* bound = find(port.value);
  if (service.sidecar && (bound == nullptr || bound->is_for_sidecar))
    return host_and_port(loopback, probed.port);
  auto& context = runtime.context();
  context.probed_node_address = context.node.address();
  return host_and_port(context.probed_node_address, probed.port);
}

}  // namespace consul_sync::jobspec
