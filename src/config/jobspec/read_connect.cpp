#include <utility>

#include "config/fields/mesh.h"
#include "config/jobspec/read.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;
using fields::Layout;

const Layout connect_layout{
    .values = {"native"}, .blocks = {"sidecar_service", "gateway"}, .ignored = {"sidecar_task"}};
const Layout sidecar_layout{
    .values = {"port", "tags", "disable_default_tcp_check"}, .maps = {"meta"}, .blocks = {"proxy"}};
const Layout sidecar_proxy_layout{
    .values = {"local_service_address", "local_service_port"},
    .maps = {"config"},
    .blocks = {"upstreams", "expose", "transparent_proxy"},
    .spellings = {{"expose", "Expose"}, {"expose", "ExposeConfig"}},
};
const Layout expose_layout{.blocks = {"path"}, .spellings = {{"path", "Paths"}, {"path", "Path"}}};
const Layout exposed_path_layout{.values = {"path", "protocol", "local_path_port", "listener_port"}};

const Layout gateway_layout{.blocks = {"proxy", "ingress", "terminating", "mesh"}};
const Layout gateway_proxy_layout{
    .values = {"connect_timeout", "envoy_gateway_no_default_bind", "envoy_gateway_bind_tagged_addresses",
               "envoy_dns_discovery_type"},
    .maps = {"config"},
    .labelled_blocks = {"envoy_gateway_bind_addresses"},
};
const Layout bind_address_layout{.values = {"address", "port"}};

// Nomad writes the rest of these blocks to a Consul config entry, which consul-sync does not do.
const Layout ingress_layout{
    .blocks = {"listener"}, .others = Layout::Others::skip, .spellings = {{"listener", "Listeners"}}};
const Layout listener_layout{.values = {"port"},
                             .blocks = {"service"},
                             .others = Layout::Others::skip,
                             .spellings = {{"service", "Services"}}};
const Layout terminating_layout{
    .blocks = {"service"}, .others = Layout::Others::skip, .spellings = {{"service", "Services"}}};
const Layout listener_service_layout{.values = {"name"}, .others = Layout::Others::skip};

void read_sidecar_proxy(const Fields& proxy, SidecarSpec& sidecar, fields::ServiceRanges& ranges) {
  sidecar.local_service_address = proxy.text("local_service_address");
  sidecar.local_service_port = proxy.integer("local_service_port").value_or(0);
  sidecar.upstreams = fields::read_upstreams(proxy);
  for (const auto& upstream : sidecar.upstreams) ranges.add(Violation::Field::upstream, upstream.second);
  sidecar.transparent = proxy.has("transparent_proxy");
  sidecar.config = proxy.object("config");
  for (const auto& expose : proxy.blocks("expose", expose_layout)) {
    for (const auto& path : expose.blocks("path", exposed_path_layout)) {
      sidecar.exposed_paths.push_back({{.path = path.text("path").value,
                                        .local_path_port = path.integer("local_path_port").value_or(0),
                                        .protocol = path.text("protocol").value},
                                       path.text("listener_port")});
      ranges.add(Violation::Field::exposed_path, path.range());
    }
  }
}

void read_sidecar(const Fields& block, ServiceSpec& service) {
  SidecarSpec sidecar{.port = block.text("port"),
                      .tags = block.texts("tags"),
                      .meta = block.pairs("meta"),
                      .tcp_check = !block.flag("disable_default_tcp_check").value_or(false),
                      .range = block.range()};
  service.ranges.add(Violation::Field::sidecar, block.range());
  service.ranges.sidecar = fields::ServiceRanges::of(block);
  if (const auto proxy = block.block("proxy", sidecar_proxy_layout))
    read_sidecar_proxy(*proxy, sidecar, *service.ranges.sidecar);
  service.ranges.sidecar->add_keys(Violation::Field::meta, sidecar.meta);
  service.sidecar = std::move(sidecar);
}

void read_gateway_proxy(const Fields& proxy, GatewaySpec& gateway) {
  gateway.connect_timeout = proxy.duration("connect_timeout").value_or(gateway.connect_timeout);
  gateway.no_default_bind = proxy.flag("envoy_gateway_no_default_bind").value_or(false);
  gateway.bind_tagged_addresses = proxy.flag("envoy_gateway_bind_tagged_addresses").value_or(false);
  gateway.dns_discovery_type = proxy.text("envoy_dns_discovery_type").value;
  gateway.config = proxy.object("config");
  for (const auto& bind : proxy.blocks("envoy_gateway_bind_addresses", bind_address_layout)) {
    gateway.bind_addresses[bind.label().value] = {bind.text("address").value,
                                                  bind.integer("port").value_or(0)};
  }
}

hcl::Diagnostic config_entry_is_not_written(const Fields& block) {
  return hcl::warning(block.range(), "the gateway is registered, but its config entry is not written",
                      "write that entry with `consul config write`");
}

void read_gateway(const Fields& block, ServiceSpec& service) {
  GatewaySpec gateway{.range = block.range()};
  if (const auto proxy = block.block("proxy", gateway_proxy_layout)) read_gateway_proxy(*proxy, gateway);
  if (const auto ingress = block.block("ingress", ingress_layout)) {
    if (ingress->has("listener")) service.warnings.push_back(config_entry_is_not_written(*ingress));
    for (const auto& listener : ingress->blocks("listener", listener_layout)) {
      for (const auto& target : listener.blocks("service", listener_service_layout)) {
        gateway.listeners[target.text("name").value] = listener.integer("port").value_or(0);
      }
    }
  }
  if (const auto terminating = block.block("terminating", terminating_layout);
      terminating && terminating->has("service")) {
    service.warnings.push_back(config_entry_is_not_written(*terminating));
  }
  int kinds = 0;
  for (const auto& [key, kind] : {std::pair{"ingress", ServiceKind::ingress_gateway},
                                  std::pair{"terminating", ServiceKind::terminating_gateway},
                                  std::pair{"mesh", ServiceKind::mesh_gateway}}) {
    if (!block.has(key)) continue;
    service.fixed->kind = kind;
    ++kinds;
  }
  if (kinds != 1 && block.error_count() == 0)
    block.error(block.range(), "a gateway needs exactly one of ingress, terminating and mesh");
  service.gateway = std::move(gateway);
}

}  // namespace

void read_connect(const Fields& block, ServiceSpec& service) {
  const auto connect = block.block("connect", connect_layout);
  if (!connect) return;
  service.fixed->connect_native = connect->flag("native").value_or(false);
  service.ranges.add(Violation::Field::native, connect->range_of("native"));
  if (const auto sidecar = connect->block("sidecar_service", sidecar_layout)) read_sidecar(*sidecar, service);
  if (const auto gateway = connect->block("gateway", gateway_layout)) read_gateway(*gateway, service);
  if (connect->error_count() > 0) return;
  if ((service.fixed->connect_native ? 1 : 0) + (service.sidecar ? 1 : 0) + (service.gateway ? 1 : 0) != 1) {
    block.error(connect->range(), "connect needs exactly one of native = true, sidecar_service and gateway");
  }
}

}  // namespace consul_sync::jobspec
