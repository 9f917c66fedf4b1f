#include <string_view>
#include <utility>

#include "config/definition/parts.h"
#include "config/fields/mesh.h"

namespace consul_sync::definition {
namespace {

using fields::Fields;
using fields::Layout;

const Layout proxy_layout{
    .values = {"destination_service_name", "destination_service_id", "local_service_address",
               "local_service_port", "local_service_socket_path", "mode"},
    .maps = {"config"},
    .blocks = {"upstreams", "expose", "mesh_gateway", "transparent_proxy", "envoy_extensions", "access_logs"},
};
const Layout expose_layout{
    .values = {"checks"},
    .blocks = {"paths"},
    .ignored = {"port"},  // Consul reads this key and makes no use of it. Its API has no such field.
};
const Layout exposed_path_layout{.values = {"path", "local_path_port", "listener_port", "protocol"}};
const Layout transparent_layout{.values = {"outbound_listener_port", "dialed_directly"}};
const Layout extension_layout{.values = {"name", "required", "consul_version", "envoy_version"},
                              .maps = {"arguments"}};
const Layout access_logs_layout{
    .values = {"enabled", "disable_listener_logs", "type", "path", "json_format", "text_format"}};

/// Pairs of a key in the file and its name in the agent's API.
using Renames = std::initializer_list<std::pair<std::string_view, const char*>>;

hcl::Value::Entries api_entries(const Fields& block, Renames texts, Renames flags) {
  hcl::Value::Entries entries;
  for (const auto& [key, api_key] : texts) {
    if (block.has(key)) entries.emplace_back(api_key, hcl::Value::string(block.text(key).value));
  }
  for (const auto& [key, api_key] : flags) {
    if (const auto flag = block.flag(key)) entries.emplace_back(api_key, hcl::Value::boolean(*flag));
  }
  return entries;
}

OpaqueJson read_extensions(const Fields& proxy) {
  hcl::Value::Items extensions;
  for (const auto& block : proxy.blocks("envoy_extensions", extension_layout)) {
    auto entries = api_entries(
        block, {{"name", "Name"}, {"consul_version", "ConsulVersion"}, {"envoy_version", "EnvoyVersion"}},
        {{"required", "Required"}});
    if (block.has("arguments")) entries.emplace_back("Arguments", block.object("arguments"));
    extensions.push_back(hcl::Value::object(std::move(entries)));
  }
  return fields::to_opaque(hcl::Value::tuple(std::move(extensions)));
}

OpaqueJson read_access_logs(const Fields& proxy) {
  const auto block = proxy.block("access_logs", access_logs_layout);
  if (!block) return {};
  return fields::to_opaque(hcl::Value::object(api_entries(
      *block,
      {{"type", "Type"}, {"path", "Path"}, {"json_format", "JSONFormat"}, {"text_format", "TextFormat"}},
      {{"enabled", "Enabled"}, {"disable_listener_logs", "DisableListenerLogs"}})));
}

}  // namespace

Boxed<Proxy> read_proxy(const Fields& service, fields::ServiceRanges& ranges) {
  const auto block = service.block("proxy", proxy_layout);
  if (!block) return {};
  Proxy proxy{
      .destination_service_name = block->text("destination_service_name").value,
      .destination_service_id = block->text("destination_service_id").value,
      .local_service_address = block->text("local_service_address").value,
      .local_service_port = block->integer("local_service_port").value_or(0),
      .local_service_socket_path = block->text("local_service_socket_path").value,
      .mesh_gateway = fields::read_mesh_gateway(*block),
      .mode = block->word("mode", {ProxyMode::direct, ProxyMode::transparent}).value_or(ProxyMode::unset),
      .config = fields::to_opaque(block->object("config")),
      .envoy_extensions = read_extensions(*block),
      .access_logs = read_access_logs(*block)};
  ranges.add(Violation::Field::envoy_extensions, block->range_of("envoy_extensions"));
  for (auto& [upstream, range] : fields::read_upstreams(*block)) {
    proxy.upstreams.push_back(std::move(upstream));
    ranges.add(Violation::Field::upstream, range);
  }
  if (const auto expose = block->block("expose", expose_layout)) {
    proxy.expose_checks = expose->flag("checks").value_or(false);
    for (const auto& path : expose->blocks("paths", exposed_path_layout)) {
      proxy.exposed_paths.push_back({path.text("path").value, path.integer("local_path_port").value_or(0),
                                     path.integer("listener_port").value_or(0), path.text("protocol").value});
      ranges.add(Violation::Field::exposed_path, path.range());
    }
  }
  if (const auto transparent = block->block("transparent_proxy", transparent_layout)) {
    proxy.outbound_listener_port = transparent->integer("outbound_listener_port").value_or(0);
    proxy.dialed_directly = transparent->flag("dialed_directly").value_or(false);
  }
  return proxy;
}

}  // namespace consul_sync::definition
