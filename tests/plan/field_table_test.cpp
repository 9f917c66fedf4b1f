#include "model/field_table.h"

#include <set>

#include <nlohmann/json.hpp>

#include "model/body.h"
#include "plan/field_changes.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using KeySet = std::set<std::string>;

// The bindings below name every member, so this file stops compiling when one of these types gains a member.
// Give the new member a value here, and a row in the table.
Service service_with_every_field() {
  Upstream upstream;
  auto& [name, port, address, socket, socket_mode, type, ns, partition, peer, datacenter, gateway, config,
         port_name] = upstream;
  name = address = socket = socket_mode = ns = partition = peer = datacenter = port_name = "x";
  port = 1;
  type = Upstream::Type::prepared_query;
  gateway = MeshGatewayMode::local;
  config = {R"({"a":1})"};

  Proxy proxy;
  auto& [to_name, to_id, local_address, local_port, local_socket, upstreams, expose_checks, paths,
         proxy_gateway, mode, outbound_port, dialed_directly, proxy_config, extensions, access_logs] = proxy;
  to_id = to_name = local_address = local_socket = "x";
  local_port = outbound_port = 1;
  upstreams = {upstream};
  expose_checks = dialed_directly = true;
  paths = {{"/x", 1, 2, "http"}};
  proxy_gateway = gateway;
  mode = ProxyMode::transparent;
  proxy_config = extensions = access_logs = config;

  Service service;
  auto& [its_name, its_port, tags, its_address, meta, checks, tagged, weights, tag_override, canary, kind,
         its_proxy, native, sidecar, its_socket, ports, locality, its_namespace, its_partition, task, label,
         key, id, token, origin, roles, node] = service;
  id = its_name = its_address = its_socket = its_namespace = its_partition = task = label = key = origin =
      "x";
  its_port = 1;
  tags = {"x"};
  meta = {{"k", "v"}};
  checks = {ttl_check("up")};
  tagged = {{"wan", {"x", 1}}};
  weights = {2, 3};
  tag_override = native = true;
  canary = Canary{tags, meta};
  kind = ServiceKind::connect_proxy;
  its_proxy = proxy;
  sidecar = Service{};
  ports = {{"http", 1, true}};
  locality = Locality{"r", "z"};
  token = Secret{"x"};
  roles = {{.tags = {"primary"}}};
  node = ExternalNode{.name = "x"};
  return service;
}

/// The keys of the JSON object that the record's rows do not account for. Every row must be in the object.
template <class Record>
KeySet unlisted_keys(nlohmann::json json) {
  field_table::for_each_row<Record>([&](const auto& row) {
    CAPTURE(row.name);
    const std::string within{row.key.within};
    auto& object = within.empty() ? json : json.at(within);
    CHECK(object.erase(std::string{row.key.name}) == 1);
    if (object.empty() && !within.empty()) json.erase(within);
  });
  KeySet keys;
  for (const auto& item : json.items()) keys.insert(item.key());
  return keys;
}

KeySet names_in(const std::vector<FieldChange>& changes) {
  KeySet names;
  for (const auto& change : changes) names.insert(change.field);
  return names;
}

TEST_CASE("every field of the register body is in the field table, or is exempt") {
  const auto body = nlohmann::json::parse(must(register_body(service_with_every_field())));
  CHECK(unlisted_keys<Service>(body) == KeySet{"ID", "Name", "Checks", "Connect", "Namespace", "Partition"});
  CHECK(body.at("Connect") == nlohmann::json::parse(R"({"Native":true,"SidecarService":{}})"));
  CHECK(unlisted_keys<Weights>(body.at("Weights")).empty());
  CHECK(unlisted_keys<Locality>(body.at("Locality")).empty());
  CHECK(unlisted_keys<NamedPort>(body.at("Ports").at(0)).empty());
  CHECK(unlisted_keys<TaggedAddress>(body.at("TaggedAddresses").at("wan")).empty());
  CHECK(unlisted_keys<Proxy>(body.at("Proxy")).empty());
  CHECK(unlisted_keys<Upstream>(body.at("Proxy").at("Upstreams").at(0)).empty());
  CHECK(unlisted_keys<ExposedPath>(body.at("Proxy").at("Expose").at("Paths").at(0)).empty());
}

TEST_CASE("the fields that a plan shows for a new service are the fields that the diff compares") {
  auto service = service_with_every_field();
  service.node = {};  // `node_changes` compares the node.
  KeySet expected{"kind",
                  "address",
                  "port",
                  "ports",
                  "socket_path",
                  "tags",
                  "meta.k",
                  "tagged_addresses.wan",
                  "weights.passing",
                  "weights.warning",
                  "enable_tag_override",
                  "locality.region",
                  "locality.zone",
                  "connect.native",
                  "proxy.destination_service_name",
                  "proxy.destination_service_id",
                  "proxy.local_service_address",
                  "proxy.local_service_port",
                  "proxy.local_service_socket_path",
                  "proxy.upstreams"};
  CHECK(names_in(declared_fields(service)) == expected);
  CHECK(service_field_changes(service, service).empty());

  // Named ports hide the port from the diff, and tag override hides the tags.
  auto compared = names_in(service_field_changes(service, {}));
  service.ports.clear();
  service.enable_tag_override = false;
  compared.merge(names_in(service_field_changes(service, {})));
  expected.insert("name");
  CHECK(compared == expected);
}

TEST_CASE("named ports and locality are compared, allowing for what the agent fills in") {
  using List = std::vector<std::string>;
  const Service wanted{.ports = {{"http", 80, true}, {"admin", 81}}, .locality = Locality{"eu", "a"}};
  const Service drifted{.port = 80, .ports = {{"http", 80, true}}, .locality = Locality{"eu", "b"}};
  CHECK(service_field_changes(wanted, drifted) ==
        std::vector<FieldChange>{{"ports", List{"http on port 80 (default)"},
                                  List{"http on port 80 (default)", "admin on port 81"}},
                                 {"locality.zone", "b", "a"}});
  CHECK(service_field_changes(
            {.ports = wanted.ports},
            {.port = 80, .ports = {wanted.ports[1], wanted.ports[0]}, .locality = wanted.locality})
            .empty());
}

TEST_CASE("of a proxy, only what the agent lists as it was sent is compared") {
  const Proxy declared{.destination_service_name = "web", .upstreams = {{"db", 5432}, {"unbound"}}};
  const Proxy listed{.destination_service_name = "web", .upstreams = {{"*"}, {"db", 5432}}};
  CHECK(sidecar_field_changes({.proxy = declared}, {.proxy = listed}).empty());
  CHECK(service_field_changes({.proxy = declared}, {}).empty());
  CHECK(names_in(sidecar_field_changes({.proxy = declared}, {})) ==
        KeySet{"sidecar.proxy.destination_service_name", "sidecar.proxy.upstreams"});
}

TEST_CASE("the federation key is compared, and the rest of Consul's own meta is not") {
  CHECK(names_in(service_field_changes({.meta = {{"consul-wan-federation", "1"}}},
                                       {.meta = {{"consul-other", "1"}}})) ==
        KeySet{"meta.consul-wan-federation"});
}

}  // namespace
}  // namespace consul_sync::testing
