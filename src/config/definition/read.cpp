#include "config/definition/read.h"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/text.h"
#include "config/definition/parts.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/registration.h"

namespace consul_sync::definition {
namespace {

using fields::Fields;
using fields::Layout;
using fields::ServiceRanges;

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
    .misplaced = {"name", "id", "tags", "meta", "weights", "proxy", "role", "roles"},
};

const Layout service_layout{
    .values = {"id", "name", "kind", "tags", "address", "port", "socket_path", "enable_tag_override", "token",
               "namespace", "partition"},
    .maps = {"meta"},
    .blocks = {"check", "checks", "weights", "proxy", "connect", "ports", "locality", "role", "roles",
               "node"},
    .labelled_blocks = {"tagged_addresses"},
    .secret = {"token"},
    .retired = {{"dynamic",
                 "a file is evaluated only if it has a variable, locals or dynamic block at its top "
                 "level; add: locals {}"}},
};
const Layout tagged_address_layout{.values = {"address", "port"}};
const Layout weights_layout{.values = {"passing", "warning"}};
const Layout named_port_layout{.values = {"name", "port", "default"}};
const Layout locality_layout{.values = {"region", "zone"}};
const Layout connect_layout{
    .values = {"native"},
    .blocks = {"sidecar_service"},
    .retired = {{"proxy", "Consul 1.6 removed managed proxies; write: sidecar_service { proxy { ... } }"}},
};

void read_addresses(const Fields& block, Service& service, ServiceRanges& ranges) {
  service.address = block.text("address").value;
  service.port = block.integer("port").value_or(0);
  service.socket_path = block.text("socket_path").value;
  for (const auto& port : block.blocks("ports", named_port_layout)) {
    service.ports.push_back(
        {port.text("name").value, port.integer("port").value_or(0), port.flag("default").value_or(false)});
    ranges.add(Violation::Field::ports, port.range());
  }
  for (const auto& tagged : block.blocks("tagged_addresses", tagged_address_layout)) {
    const auto& tag = tagged.label();
    service.tagged_addresses[tag.value] = {tagged.text("address").value, tagged.integer("port").value_or(0)};
    ranges.keys[{Violation::Field::tagged_addresses, tag.value}] = tag.range;
  }
}

/// Returns the ID that Consul gives a service.
ServiceId consul_id(const Service& service) {
  return service.id.empty() ? ServiceId{service.name} : service.id;
}

void assign_check_ids(Service& service, const ServiceId& id, Ids ids) {
  for (std::size_t i = 0; i < service.checks.size(); ++i) {
    auto& check = service.checks[i];
    if (ids == Ids::hashed) {
      check.id = {};
    } else if (check.id.empty()) {
      check.id = default_check_id(id, i, service.checks.size());
    }
  }
}

/// No agent runs an external service's scripts, and its IDs are qualified.
void make_external(Service& service) {
  const auto& node = service.node->name;
  service.id = external::qualified(node, service.id);
  for (auto& check : service.checks) check.id = external::qualified(node, check.id);
  run_scripts_locally(service);
}

void assign_ids(Service& service, Ids ids) {
  if (service.node) ids = Ids::as_consul;
  const auto id = consul_id(service);
  assign_check_ids(service, id, ids);
  if (service.sidecar) assign_check_ids(*service.sidecar, sidecar_id(id), ids);
  service.id = ids == Ids::hashed ? ServiceId{} : id;
  if (ids == Ids::hashed) service.key = id.str();
  if (service.node) make_external(service);
}

void refuse_aliases_by_node(const Contents& contents, hcl::Diagnostics& diagnostics) {
  const auto& services = contents.workload.services;
  std::set<std::string> keys;
  for (const auto& service : services) {
    if (service.key.empty()) continue;
    keys.insert(service.key);
    if (service.sidecar) keys.insert(sidecar_id(ServiceId{service.key}).str());
  }
  const auto inspect = [&](const Check& check, const fields::CheckRanges& ranges) {
    const auto* alias = std::get_if<AliasProbe>(&check.probe);
    if (alias == nullptr || alias->node.empty() || !keys.contains(alias->service.str())) return;
    diagnostics.add(alias_loses_target(ranges.target, "this alias", alias->service));
  };
  for (std::size_t i = 0; i < services.size(); ++i) {
    for (std::size_t k = 0; contents.ranges[i] && k < services[i].checks.size(); ++k)
      inspect(services[i].checks[k], contents.ranges[i]->checks[k]);
  }
  for (const auto& each : contents.top_level_checks) inspect(each.check, each.ranges);
}

/// Applies the model's rules. Those rules know only checks that are part of a service, so each top-level
/// check is given a placeholder service for as long as this takes.
void report_violations(Contents& contents, hcl::Diagnostics& diagnostics) {
  auto& services = contents.workload.services;
  std::vector<ServiceRanges> of_placeholders;
  for (const auto& each : contents.top_level_checks) {
    services.push_back(
        {.name = each.service.str(), .checks = {each.check}, .task = std::to_string(services.size())});
    of_placeholders.push_back({.whole = each.ranges.whole, .checks = {each.ranges}});
  }
  std::vector<const ServiceRanges*> ranges;
  ranges.reserve(services.size());
  for (const auto& each : contents.ranges) ranges.push_back(each ? &*each : nullptr);
  for (const auto& each : of_placeholders) ranges.push_back(&each);
  fields::report_violations(contents.workload, ranges, diagnostics);
  services.resize(contents.ranges.size());
}

}  // namespace

Service read_service(const Fields& block, const Service* parent, ServiceRanges& ranges) {
  using Kind = ServiceKind;
  ranges = ServiceRanges::of(block);
  Service service{
      .name = block.text("name").value,
      .tags = fields::values_of(block.texts("tags")),
      .enable_tag_override = block.flag("enable_tag_override").value_or(false),
      .kind = block
                  .word("kind", {Kind::connect_proxy, Kind::mesh_gateway, Kind::terminating_gateway,
                                 Kind::ingress_gateway, Kind::api_gateway})
                  .value_or(Kind::typical),
      .proxy = read_proxy(block, ranges),
      .consul_namespace = block.text("namespace").value,
      .partition = block.text("partition").value,
      .id = block.text("id").value,
      .token = Secret{block.text("token").value},
      .origin = hcl::to_string(block.range())};
  read_addresses(block, service, ranges);
  service.checks =
      read_checks(block, parent != nullptr ? sidecar_id(consul_id(*parent)) : consul_id(service), ranges);

  const auto meta = block.pairs("meta");
  for (const auto& [key, value] : meta) service.meta[key.value] = value.value;
  ranges.add_keys(Violation::Field::meta, meta);

  service.weights = read_weights(block).value_or(Weights{});
  service.node = read_node(block, ranges);
  service.roles = read_roles(block, ranges);
  if (const auto locality = block.block("locality", locality_layout)) {
    service.locality = Locality{locality->text("region").value, locality->text("zone").value};
  }
  if (const auto connect = block.block("connect", connect_layout)) {
    service.connect_native = connect->flag("native").value_or(false);
    ranges.add(Violation::Field::native, connect->range_of("native"));
    if (const auto sidecar = connect->block("sidecar_service", service_layout)) {
      ranges.add(Violation::Field::sidecar, sidecar->range());
      ranges.sidecar = ServiceRanges{};
      service.sidecar = read_service(*sidecar, &service, *ranges.sidecar);
    }
  }
  return service;
}

Meta plain_pairs(const fields::Fields& block, std::string_view key) {
  Meta pairs;
  for (const auto& [name, value] : block.pairs(key)) pairs[name.value] = value.value;
  return pairs;
}

std::optional<Weights> read_weights(const Fields& holder) {
  const auto weights = holder.block("weights", weights_layout);
  if (!weights) return {};
  return Weights{weights->integer("passing").value_or(1), weights->integer("warning").value_or(1)};
}

bool is_definition_file(const hcl::Data& root) {
  return is_catalog_registration(root) || is_agent_configuration(root) ||
         std::ranges::any_of(root.members(), holds_definitions, &hcl::Member::key);
}

bool holds_definitions(std::string_view key) {
  return std::ranges::count(file_layout.blocks, lowercase(key)) > 0;
}

bool is_agent_configuration(const hcl::Data& root) {
  return !is_catalog_registration(root) && std::ranges::any_of(root.members(), [](const hcl::Member& member) {
    return std::ranges::count(file_layout.ignored, lowercase(member.key)) > 0;
  });
}

hcl::Diagnostic alias_loses_target(hcl::Range where, std::string_view subject, const ServiceId& target) {
  return hcl::error(
      where,
      fmt::format("{} would not find {} on this node, where that ID is hashed, and would always pass",
                  subject, in_quotes(target.str())),
      "if the service is on this node, remove alias_node; otherwise give this node's service another id");
}

Contents read(const hcl::Data& root, WorkloadId id, Ids ids, hcl::Diagnostics& diagnostics) {
  fields::ValueReader reader{fields::Dialect::consul, diagnostics};
  return read(root, std::move(id), ids, reader);
}

Contents read(const hcl::Data& root, WorkloadId id, Ids ids, fields::ValueReader& reader) {
  auto& diagnostics = reader.diagnostics();
  Contents contents{.workload = {std::move(id)}};
  if (is_catalog_registration(root)) {
    ServiceRanges ranges;
    const auto earlier_errors = diagnostics.errors_added();
    auto service = read_catalog_registration(root, reader, ranges);
    if (!service) return contents;
    assign_ids(contents.workload.services.emplace_back(std::move(*service)), ids);
    contents.ranges.push_back(diagnostics.errors_added() == earlier_errors ? std::optional{std::move(ranges)}
                                                                           : std::nullopt);
    report_violations(contents, diagnostics);
    return contents;
  }

  const Fields file{reader, root, root.range, file_layout};
  for (const auto* key : {"services", "service"}) {
    file.for_each_block(key, service_layout, [&](const Fields& block) {
      auto& ranges = contents.ranges.emplace_back(ServiceRanges{});
      assign_ids(contents.workload.services.emplace_back(read_service(block, nullptr, *ranges)), ids);
      if (block.error_count() > 0) ranges.reset();
    });
  }
  read_top_level_checks(file, contents);
  if (ids == Ids::hashed) {
    for (auto& each : contents.top_level_checks) each.check.id = {};
    refuse_aliases_by_node(contents, diagnostics);
  }
  report_violations(contents, diagnostics);
  return contents;
}

}  // namespace consul_sync::definition
