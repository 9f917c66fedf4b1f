#include "config/definition/definition.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/text.h"
#include "config/definition/parts.h"
#include "model/ids.h"

namespace consul_sync::definition {
namespace {

using fields::Fields;
using fields::Layout;
using fields::Places;

const Layout file_layout{
    .blocks = {"service", "services", "check", "checks"},
    // Common keys of an agent's configuration. Any other is skipped too, unless it looks like a typo.
    .ignored = {"acl",
                "addresses",
                "advertise_addr",
                "auto_encrypt",
                "bind_addr",
                "bootstrap_expect",
                "ca_file",
                "client_addr",
                "config_entries",
                "connect",
                "data_dir",
                "datacenter",
                "dns_config",
                "domain",
                "enable_local_script_checks",
                "enable_script_checks",
                "encrypt",
                "limits",
                "log_level",
                "node_meta",
                "node_name",
                "performance",
                "ports",
                "primary_datacenter",
                "recursors",
                "retry_join",
                "server",
                "server_name",
                "telemetry",
                "tls",
                "ui",
                "ui_config",
                "verify_incoming",
                "verify_outgoing",
                "watches"},
    .others = Layout::Others::refuse_typos,
    .misplaced = {"name", "id", "tags", "meta", "weights", "proxy"},
};

const Layout service_layout{
    .values = {"id", "name", "kind", "tags", "address", "port", "socket_path", "enable_tag_override", "token",
               "namespace", "partition"},
    .maps = {"meta"},
    .blocks = {"check", "checks", "weights", "proxy", "connect", "ports", "locality"},
    .labelled_blocks = {"tagged_addresses"},
};
const Layout tagged_address_layout{.values = {"address", "port"}};
const Layout weights_layout{.values = {"passing", "warning"}};
const Layout named_port_layout{.values = {"name", "port", "default"}};
const Layout locality_layout{.values = {"region", "zone"}};
const Layout connect_layout{.values = {"native"}, .blocks = {"sidecar_service"}};
const Layout unread_layout{.others = Layout::Others::skip};

void read_addresses(const Fields& block, Service& service, Places& places) {
  service.address = block.text("address").value;
  service.port = block.integer("port").value_or(0);
  service.socket_path = block.text("socket_path").value;
  for (const auto& port : block.blocks("ports", named_port_layout)) {
    service.ports.push_back(
        {port.text("name").value, port.integer("port").value_or(0), port.flag("default").value_or(false)});
  }
  for (const auto& tagged : block.blocks("tagged_addresses", tagged_address_layout)) {
    const auto& tag = tagged.label();
    service.tagged_addresses[tag.value] = {tagged.text("address").value, tagged.integer("port").value_or(0)};
    places.keys[{Violation::Field::tagged_addresses, tag.value}] = tag.range;
  }
}

Service read_service(const Fields& block, Places& places) {
  using Kind = ServiceKind;
  places = Places::of(block);
  Service service{
      .name = block.text("name").value,
      .tags = fields::values_of(block.texts("tags")),
      .checks = read_checks(block, places),
      .enable_tag_override = block.flag("enable_tag_override").value_or(false),
      .kind = block
                  .word("kind", {Kind::connect_proxy, Kind::mesh_gateway, Kind::terminating_gateway,
                                 Kind::ingress_gateway, Kind::api_gateway})
                  .value_or(Kind::typical),
      .proxy = read_proxy(block),
      .consul_namespace = block.text("namespace").value,
      .partition = block.text("partition").value,
      .id = block.text("id").value,
      .token = Secret{block.text("token").value},
      .origin = hcl::to_string(block.range())};
  read_addresses(block, service, places);

  const auto meta = block.pairs("meta");
  for (const auto& [key, value] : meta) service.meta[key.value] = value.value;
  places.add_keys(Violation::Field::meta, meta);

  if (const auto weights = block.block("weights", weights_layout)) {
    service.weights = {weights->integer("passing").value_or(1), weights->integer("warning").value_or(1)};
  }
  if (const auto locality = block.block("locality", locality_layout)) {
    service.locality = Locality{locality->text("region").value, locality->text("zone").value};
  }
  if (const auto connect = block.block("connect", connect_layout)) {
    service.connect_native = connect->flag("native").value_or(false);
    if (const auto sidecar = connect->block("sidecar_service", service_layout)) {
      places.sidecar = Places{};
      service.sidecar = read_service(*sidecar, *places.sidecar);
    }
  }
  return service;
}

void name_checks(Service& service, const ServiceId& id, Ids ids) {
  for (std::size_t i = 0; i < service.checks.size(); ++i) {
    auto& check = service.checks[i];
    if (ids == Ids::hashed) {
      check.id = {};
    } else if (check.id.empty()) {
      check.id = default_check_id(id, i, service.checks.size());
    }
  }
}

void assign_ids(Service& service, Ids ids) {
  const auto id = service.id.empty() ? ServiceId{service.name} : service.id;
  name_checks(service, id, ids);
  if (service.sidecar) name_checks(*service.sidecar, sidecar_id(id), ids);
  service.id = ids == Ids::hashed ? ServiceId{} : id;
  if (ids == Ids::hashed) service.key = id.str();
}

void report_what_is_left(const Fields& file) {
  for (const auto* key : {"check", "checks"}) {
    for (const auto& check : file.blocks(key, unread_layout)) {
      file.warn(check.range(), "a check outside any service is not registered",
                "move it into the service that it is for, or leave it to the agent's own configuration");
    }
  }
}

}  // namespace

bool is_definition_file(const hcl::Data& root) {
  return std::ranges::any_of(root.members(), [](const hcl::Member& member) {
    const auto key = lowercase(member.key);
    return std::ranges::count(file_layout.blocks, key) + std::ranges::count(file_layout.ignored, key) > 0;
  });
}

Workload read(const hcl::Data& root, WorkloadId id, Ids ids, hcl::Diagnostics& diagnostics) {
  fields::Reading reading{fields::Dialect::consul, diagnostics};
  const Fields file{reading, root, root.range, file_layout};
  report_what_is_left(file);

  Workload workload{std::move(id)};
  std::deque<Places> places;
  std::vector<const Places*> place_of_each;
  for (const auto* key : {"services", "service"}) {
    for (const auto& block : file.blocks(key, service_layout)) {
      workload.services.push_back(read_service(block, places.emplace_back()));
      place_of_each.push_back(&places.back());
      assign_ids(workload.services.back(), ids);
    }
  }
  if (!diagnostics.has_errors()) fields::report_violations(workload, place_of_each, diagnostics);
  return workload;
}

}  // namespace consul_sync::definition
