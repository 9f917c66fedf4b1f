#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "config/fields/mesh.h"
#include "config/jobspec/render.h"

namespace consul_sync::jobspec {
namespace {

using hcl::Value;

constexpr const char* any_address = "0.0.0.0";

Value number_value(std::int64_t number) { return Value::number(hcl::Number{number}); }

Text sidecar_port(const SidecarSpec& sidecar, const std::string& name) {
  return sidecar.port.empty() ? Text{"connect-proxy-" + name, sidecar.range} : sidecar.port;
}

Text mesh_lan_port(const GatewaySpec& gateway, const std::string& name) {
  return {fmt::format("connect-mesh-{}-lan", name), gateway.range};
}

/// Returns the entries of a proxy's `config`. As in Nomad, `${...}` is filled in at the top level only.
Value::Entries config_entries(const Value& config, hcl::Range where, const Runtime& runtime) {
  Value::Entries entries;
  for (std::size_t i = 0; i < config.keys().size(); ++i) {
    const auto& value = config.items()[i];
    const bool is_text = !value.is_null() && value.kind() == hcl::Kind::string;
    entries.emplace_back(config.keys()[i],
                         is_text ? Value::string(runtime.expand({value.as_string(), where})) : value);
  }
  return entries;
}

/// Returns the job's own tags for Envoy's metrics, followed by Nomad's tags that those do not override.
Value envoy_stats_tags(const SidecarSpec& sidecar, const Site& site) {
  Value::Items tags;
  if (const auto* own = sidecar.config.find("envoy_stats_tags");
      own != nullptr && !own->is_null() && hcl::is_sequence(own->kind())) {
    tags.assign(own->items().begin(), own->items().end());
  }
  const auto add = [&](const std::string& prefix, const std::string& value) {
    const bool overridden = std::ranges::any_of(tags, [&](const Value& tag) {
      return !tag.is_null() && tag.kind() == hcl::Kind::string && tag.as_string().starts_with(prefix);
    });
    if (!overridden && !value.empty()) tags.push_back(Value::string(prefix + value));
  };
  add("nomad.alloc_id=", site.allocation.id);
  add("nomad.group=", site.group.name.value);
  add("nomad.job=", site.job.id.value);
  add("nomad.namespace=", site.job.nomad_namespace);
  return Value::tuple(std::move(tags));
}

std::vector<ExposedPath> render_exposed_paths(const ServiceSpec& spec, const std::string& name,
                                              const Site& site) {
  const auto port = [&](const Text& text) { return expand_port(text, site.runtime); };
  std::vector<ExposedPath> paths;
  for (const auto& [path, listener_port] : spec.sidecar->exposed_paths) {
    paths.push_back(path);
    paths.back().path = site.runtime.expand({path.path, listener_port.range});
    paths.back().listener_port = site.host_port(port(listener_port));
  }
  for (std::size_t i = 0; i < spec.checks.size(); ++i) {
    const auto& check = spec.checks[i];
    if (!check.expose || !check.path.value.starts_with('/')) continue;
    ExposedPath path{site.runtime.expand(check.path), site.inner_port(port(spec.port)),
                     site.host_port(port(port_of_check(spec, name, i))), site.runtime.expand(check.protocol)};
    if (std::ranges::find(paths, path) == paths.end()) paths.push_back(std::move(path));
  }
  return paths;
}

Proxy render_sidecar_proxy(const ServiceSpec& spec, const std::string& name, const Site& site) {
  const auto& sidecar = *spec.sidecar;
  auto config = config_entries(sidecar.config, sidecar.range, site.runtime);
  if (sidecar.config.find("bind_address") == nullptr)
    config.emplace_back("bind_address", Value::string(any_address));
  if (sidecar.config.find("bind_port") == nullptr) {
    config.emplace_back("bind_port", number_value(site.inner_port(sidecar_port(sidecar, name))));
  }
  config.emplace_back("envoy_stats_tags", envoy_stats_tags(sidecar, site));

  Proxy proxy{.local_service_address = site.runtime.expand_locator(sidecar.local_service_address),
              .local_service_port = sidecar.local_service_port,
              .exposed_paths = render_exposed_paths(spec, name, site),
              .mode = sidecar.transparent ? ProxyMode::transparent : ProxyMode::unset,
              .config = fields::to_opaque(Value::object(std::move(config)))};
  for (const auto& [written, where] : sidecar.upstreams) {
    auto& upstream = proxy.upstreams.emplace_back(written);
    for (auto* text : {&upstream.destination_name, &upstream.datacenter, &upstream.local_bind_address}) {
      *text = site.runtime.expand_locator({*text, where});
    }
  }
  return proxy;
}

/// Returns where a gateway inside a network namespace listens if the job does not say.
std::map<std::string, TaggedAddress> default_bind_addresses(const ServiceSpec& spec, const std::string& name,
                                                            const Site& site) {
  const auto on = [&](const Text& port) {
    return TaggedAddress{any_address, site.host_port(expand_port(port, site.runtime))};
  };
  if (spec.fixed->kind == ServiceKind::terminating_gateway)
    return {{"default", on(port_of_service(spec, name))}};
  if (spec.fixed->kind == ServiceKind::mesh_gateway) {
    return {{"wan", on(spec.port)}, {"lan", on(mesh_lan_port(*spec.gateway, name))}};
  }
  std::map<std::string, TaggedAddress> addresses;
  for (const auto& [service, port] : spec.gateway->listeners) addresses[service] = {any_address, port};
  return addresses;
}

Value bind_addresses_value(const std::map<std::string, TaggedAddress>& addresses) {
  Value::Entries entries;
  for (const auto& [name, at] : addresses) {
    entries.emplace_back(
        name, Value::object({{"Address", Value::string(at.address)}, {"Port", number_value(at.port)}}));
  }
  return Value::object(std::move(entries));
}

}  // namespace

Text port_of_service(const ServiceSpec& spec, const std::string& name) {
  const bool implied =
      spec.port.empty() && spec.gateway && spec.fixed->kind == ServiceKind::terminating_gateway;
  return implied ? Text{"connect-terminating-" + name, spec.gateway->range} : spec.port;
}

Text port_of_check(const ServiceSpec& spec, const std::string& name, std::size_t check) {
  const auto& written = spec.checks[check];
  if (!written.port.empty()) return written.port;
  return written.expose ? Text{fmt::format("connect-expose-{}-{}", name, check + 1), written.range}
                        : port_of_service(spec, name);
}

std::vector<std::string> implied_ports(const ServiceSpec& spec, const std::string& name) {
  std::vector<std::string> labels;
  if (spec.sidecar) labels.push_back(sidecar_port(*spec.sidecar, name).value);
  if (spec.gateway && spec.fixed->kind == ServiceKind::mesh_gateway)
    labels.push_back(mesh_lan_port(*spec.gateway, name).value);
  if (auto port = port_of_service(spec, name); spec.port.empty() && !port.empty())
    labels.push_back(std::move(port.value));
  for (std::size_t i = 0; i < spec.checks.size(); ++i) {
    if (spec.checks[i].expose && spec.checks[i].port.empty())
      labels.push_back(port_of_check(spec, name, i).value);
  }
  return labels;
}

Service render_sidecar(const ServiceSpec& spec, const std::string& name, const Site& site) {
  const auto endpoint = site.endpoint({}, AddressMode::host, sidecar_port(*spec.sidecar, name));
  Service sidecar{.port = endpoint.port,
                  .tags = site.runtime.expand(spec.sidecar->tags),
                  .address = endpoint.address,
                  .meta = site.runtime.expand(spec.sidecar->meta),
                  .checks = {{.name = "Connect Sidecar Aliasing " + name, .probe = AliasProbe{}}},
                  .proxy = render_sidecar_proxy(spec, name, site)};
  if (spec.sidecar->tcp_check) {
    sidecar.checks.push_back({.name = "Connect Sidecar Listening",
                              .probe = TcpProbe{host_and_port(
                                  endpoint.address.empty() ? loopback : endpoint.address, endpoint.port)},
                              .interval = std::chrono::seconds{10}});
  }
  return sidecar;
}

Proxy render_gateway(const ServiceSpec& spec, const std::string& name, const Site& site) {
  const auto& gateway = *spec.gateway;
  const bool chooses_binds =
      gateway.no_default_bind || gateway.bind_tagged_addresses || !gateway.bind_addresses.empty();
  const bool uses_default_binds = !chooses_binds && site.group.network->is_isolated();
  const auto addresses =
      uses_default_binds ? default_bind_addresses(spec, name, site) : gateway.bind_addresses;

  const auto timeout = std::chrono::duration_cast<std::chrono::milliseconds>(gateway.connect_timeout);
  Value::Entries config{{"connect_timeout_ms", number_value(timeout.count())}};
  if (!addresses.empty())
    config.emplace_back("envoy_gateway_bind_addresses", bind_addresses_value(addresses));
  if (gateway.no_default_bind || uses_default_binds)
    config.emplace_back("envoy_gateway_no_default_bind", Value::boolean(true));
  if (gateway.bind_tagged_addresses)
    config.emplace_back("envoy_gateway_bind_tagged_addresses", Value::boolean(true));
  if (!gateway.dns_discovery_type.empty()) {
    config.emplace_back("envoy_dns_discovery_type", Value::string(gateway.dns_discovery_type));
  }
  for (auto& entry : config_entries(gateway.config, gateway.range, site.runtime))
    config.push_back(std::move(entry));
  return {.config = fields::to_opaque(Value::object(std::move(config)))};
}

}  // namespace consul_sync::jobspec
