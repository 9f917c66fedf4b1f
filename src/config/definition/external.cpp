// The two ways to declare an external service: a `node` block, and a body for `/v1/catalog/register`.

#include "model/external.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/definition/parts.h"

namespace consul_sync::definition {
namespace {

const fields::Layout node_layout{.values = {"name", "address"}, .maps = {"meta", "tagged_addresses"}};

const fields::Layout registration_layout{
    .values = {"node", "address", "id", "datacenter", "skip_node_update", "partition", "namespace",
               "peer_name"},
    .maps = {"node_meta", "tagged_addresses"},
    .blocks = {"service", "check", "checks"},
    .ignored = {"locality"},
};

const fields::Layout registered_service_layout{
    .values = {"id", "name", "kind", "tags", "address", "port", "socket_path", "enable_tag_override",
               "namespace", "partition", "peer_name"},
    .maps = {"meta"},
    .blocks = {"weights", "proxy", "connect", "ports", "locality"},
    .labelled_blocks = {"tagged_addresses"},
    .ignored = {"create_index", "modify_index", "content_hash", "datacenter"},
    .retired = {{"name", "in this format, the service's name is written as Service"}},
    .spellings = {{"name", "service"}},
};

const fields::Layout registered_check_layout{
    .values = {"check_id", "name", "notes", "status", "service_id", "partition", "namespace", "peer_name"},
    .blocks = {"definition"},
    .ignored = {"node", "service_name", "service_tags", "service_port", "type", "output", "interval",
                "timeout", "exposed_port", "create_index", "modify_index"},
};

/// Consul's own clients send these keys even when they are empty.
void refuse_other_tenants(const fields::Fields& block) {
  for (const auto* key : {"partition", "namespace"}) {
    if (const auto given = block.text(key); !given.empty() && given.value != "default") {
      block.error(given.range, fmt::format("an external service can only be in the default {}", key),
                  "remove this key");
    }
  }
  if (const auto peer = block.text("peer_name"); !peer.empty())
    block.error(peer.range, "a peer's services can only be registered in that peer's cluster");
}

/// They also send every block, and Consul takes one that is empty for none.
void drop_empty_fields(Service& service) {
  if (service.proxy && *service.proxy == Proxy{}) service.proxy = {};
  if (service.locality && *service.locality == Locality{}) service.locality = {};
  if (service.weights == Weights{0, 0}) service.weights = {};
  service.consul_namespace.clear();
  service.partition.clear();
}

void add_registered_check(const fields::Fields& block, Service& service, fields::ServiceRanges& ranges) {
  refuse_other_tenants(block);
  fields::CheckRanges of_check;
  auto check = read_check_definition(block, of_check);
  if (!check) {
    if (block.error_count() > 0 || (block.text("name").empty() && block.text("check_id").empty())) return;
    return block.error(
        block.range(), "this check has no Definition, so nothing would ever change its status",
        R"(give it one, as in: "Definition": {"TCP": "db.example.org:5432", "Interval": "30s"})");
  }
  check->name = block.text("name").value;
  check->id = block.text("check_id").empty() ? check->name : block.text("check_id").value;
  check->notes = block.text("notes").value;
  check->initial_status = block.word("status", {Health::passing, Health::warning, Health::critical});
  if (check->interval == Duration::zero()) check->interval = external::default_interval;

  const auto holder = block.text("service_id");
  if (holder.empty()) {
    block.warn(block.range(),
               "this check has no ServiceID, and is registered as the service's check and not the node's",
               "give it the service's ID as ServiceID");
  } else if (holder.value != (service.id.empty() ? service.name : service.id.str())) {
    block.error(holder.range, "this check is for another service than the one in this file");
  }
  service.checks.push_back(std::move(*check));
  ranges.checks.push_back({block.range(), block.range_of("check_id"), of_check.target});
}

}  // namespace

Boxed<ExternalNode> read_node(const fields::Fields& service, fields::ServiceRanges& ranges) {
  const auto block = service.block("node", node_layout);
  if (!block) return {};
  ranges.add(Violation::Field::node, block->range());
  return ExternalNode{block->text("name").value, block->text("address").value, plain_pairs(*block, "meta"),
                      plain_pairs(*block, "tagged_addresses")};
}

bool is_catalog_registration(const hcl::Data& root) {
  return std::ranges::any_of(root.members(), [](const hcl::Member& member) {
    return member.value.kind == hcl::Data::Kind::string && lowercase(member.key) == "node";
  });
}

std::optional<Service> read_catalog_registration(const hcl::Data& root, fields::ValueReader& reader,
                                                 fields::ServiceRanges& ranges) {
  const fields::Fields file{reader, root, root.range, registration_layout};
  const auto block = file.block("service", registered_service_layout);
  if (!block) {
    file.error(file.range_of("node"), "this registration has no Service",
               "consul-sync creates a node only for a service");
    return {};
  }
  auto service = read_service(*block, nullptr, ranges);
  service.node = ExternalNode{file.text("node").value, file.text("address").value,
                              plain_pairs(file, "node_meta"), plain_pairs(file, "tagged_addresses")};
  service.node->datacenter = file.text("datacenter").value;
  // A body that gives an address declares its node. That node is changed only if consul-sync has created it.
  service.node->skip_update = file.flag("skip_node_update").value_or(false) && service.node->address.empty();
  refuse_other_tenants(file);
  refuse_other_tenants(*block);
  drop_empty_fields(service);
  ranges.add(Violation::Field::node, file.range_of("node"));
  for (const auto* key : {"checks", "check"}) {
    file.for_each_block(key, registered_check_layout,
                        [&](const fields::Fields& check) { add_registered_check(check, service, ranges); });
  }

  if (!file.text("id").empty()) {
    file.warn(
        file.range_of("id"),
        "the node's ID is not sent, because an ID that another node has would delete that node's services");
  }
  return service;
}

}  // namespace consul_sync::definition
