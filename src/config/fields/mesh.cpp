#include "config/fields/mesh.h"

namespace consul_sync::fields {
namespace {

const Layout mesh_gateway_layout{.values = {"mode"}};

const Layout upstream_layout{
    .values = {"destination_name", "destination_type", "destination_namespace", "destination_partition",
               "destination_peer", "destination_port", "datacenter", "local_bind_address", "local_bind_port",
               "local_bind_socket_path", "local_bind_socket_mode"},
    .maps = {"config"},
    .blocks = {"mesh_gateway"},
};

Upstream read_upstream(const Fields& upstream) {
  using Type = Upstream::Type;
  auto destination = upstream.text("destination_name");
  if (destination.empty() && upstream.error_count() == 0)
    upstream.error(upstream.range(), "an upstream needs a destination_name");
  return {.destination_name = std::move(destination.value),
          .local_bind_port = upstream.integer("local_bind_port").value_or(0),
          .local_bind_address = upstream.text("local_bind_address").value,
          .local_bind_socket_path = upstream.text("local_bind_socket_path").value,
          .local_bind_socket_mode = upstream.text("local_bind_socket_mode").value,
          .destination_type =
              upstream
                  .one_of<Type>("destination_type",
                                {{"service", Type::service}, {"prepared_query", Type::prepared_query}})
                  .value_or(Type::service),
          .destination_namespace = upstream.text("destination_namespace").value,
          .destination_partition = upstream.text("destination_partition").value,
          .destination_peer = upstream.text("destination_peer").value,
          .datacenter = upstream.text("datacenter").value,
          .mesh_gateway = read_mesh_gateway(upstream),
          .config = to_opaque(upstream.object("config")),
          .destination_port = upstream.text("destination_port").value};
}

}  // namespace

MeshGatewayMode read_mesh_gateway(const Fields& parent) {
  using Mode = MeshGatewayMode;
  const auto gateway = parent.block("mesh_gateway", mesh_gateway_layout);
  return gateway ? gateway->word("mode", {Mode::none, Mode::local, Mode::remote}).value_or(Mode::unset)
                 : Mode::unset;
}

std::vector<std::pair<Upstream, hcl::Range>> read_upstreams(const Fields& proxy) {
  std::vector<std::pair<Upstream, hcl::Range>> upstreams;
  proxy.for_each_block("upstreams", upstream_layout, [&](const Fields& block) {
    upstreams.emplace_back(read_upstream(block), block.range());
  });
  return upstreams;
}

OpaqueJson to_opaque(const hcl::Value& collection) {
  return {collection.items().empty() ? "" : hcl::to_json(collection)};
}

}  // namespace consul_sync::fields
