#include "plan/external_nodes.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync {
namespace {

/// The qualified IDs of a node's services have one prefix, so they are neighbours in a map.
auto on_node_of(const Service& service, const auto& by_id) {
  const auto prefix = external::node_checks_id_of(service);
  auto past_prefix = prefix.str();
  ++past_prefix.back();
  return std::pair{by_id.lower_bound(prefix), by_id.lower_bound(ServiceId{past_prefix})};
}

bool may_take_all_services_on_node_of(const Service& wanted, const PlanContext& context) {
  if (context.observed.hidden_by_acls()) return false;
  const auto [first, last] = on_node_of(wanted, context.observed.services());
  return std::all_of(first, last, [&](const auto& entry) {
    const auto& [id, registered] = entry;
    return context.ownership.owns(registered) || (context.is_wanted(id) && !marks::owner_of(registered));
  });
}

std::optional<Error> find_rival_declaration(const Service& wanted, const PlanContext& context) {
  const auto own = context.desired.find(wanted.id);
  if (own == context.desired.end() || own->second.service.node->skip_update) return {};
  // The first service that declares the node decides.
  for (auto [at, last] = on_node_of(wanted, context.desired); at != last; ++at) {
    const auto& decider = at->second.service;
    if (!decider.node || decider.node->skip_update) continue;
    const auto changes = node_changes(*wanted.node, *decider.node);
    if (changes.empty()) return {};
    return Error{
        Error::Kind::conflict,
        fmt::format("{} declares the node {} too, at {}, with another {}; make the two node blocks equal",
                    describe(decider), in_quotes(wanted.node->name.str()), printable(decider.origin),
                    printable(changes.front().field))};
  }
  return {};
}

}  // namespace

std::vector<FieldChange> node_changes(const ExternalNode& wanted, const ExternalNode& registered) {
  std::vector<FieldChange> changes;
  if (wanted.address != registered.address)
    changes.push_back({"node.address", registered.address, wanted.address});
  const auto compare = [&](const std::string& name, const Meta& before, const Meta& after) {
    const auto every_key = [](std::string_view /*key*/) { return true; };
    std::ranges::move(pair_changes(name, before, after, every_key), std::back_inserter(changes));
  };
  compare("node.meta", registered.meta, wanted.meta);
  compare("node.tagged_addresses", registered.tagged_addresses, wanted.tagged_addresses);
  return changes;
}

bool may_change_node(const ExternalNode& wanted, const ExternalNode& registered, const Ownership& ownership) {
  return !wanted.skip_update &&
         (ownership.owns(registered) || (ownership.adopt && !marks::owner_of(registered)));
}

std::vector<FieldChange> own_node_changes(const Service& wanted, const Service& registered,
                                          const PlanContext& context) {
  const auto* node =
      wanted.node && registered.node ? context.observed.find_node(registered.node->name) : nullptr;
  if (node == nullptr || !may_change_node(*wanted.node, *node, context.ownership)) return {};
  // Another service's write may have moved the node, and this service's checks must then follow.
  auto as_written = *node;
  as_written.address = registered.node->address;
  return node_changes(*wanted.node, as_written);
}

std::optional<Service> placed_on_foreign_node(const Service& wanted, const PlanContext& context) {
  const auto* listed = wanted.node ? context.observed.find_node(wanted.node->name) : nullptr;
  if (listed == nullptr) return {};
  if (may_change_node(*wanted.node, *listed, context.ownership) &&
      (context.ownership.owns(*listed) || may_take_all_services_on_node_of(wanted, context)))
    return {};
  auto placed = wanted;
  if (placed.node->address.empty()) placed.node = *listed;
  if (placed.address.empty() && placed.node->address != listed->address)
    placed.address = placed.node->address;
  placed.node->skip_update = true;
  placed.node->datacenter = wanted.node->datacenter;
  return placed;
}

std::optional<Error> find_node_conflict(const Service& wanted, const PlanContext& context) {
  if (!wanted.node) return {};
  const auto& node = *wanted.node;
  if (context.observed.find_check(external::qualified(node.name, external::agent_check_id())) != nullptr) {
    return Error{
        Error::Kind::conflict,
        fmt::format("the node {} has a Consul agent, which would remove the service within minutes; choose "
                    "another name for the node, or register the service with that agent",
                    in_quotes(node.name.str()))};
  }
  if (const auto& here = context.observed.datacenter();
      !node.datacenter.empty() && lowercase(node.datacenter) != lowercase(here)) {
    return Error{Error::Kind::conflict,
                 fmt::format("it is declared for the datacenter {}, and the agent is in {}; use an agent of "
                             "that datacenter, or take Datacenter out of the file",
                             in_quotes(node.datacenter), in_quotes(here))};
  }
  if (external::host_of(wanted).empty()) {
    return Error{Error::Kind::conflict,
                 fmt::format("the catalog has no address for the node {}; give the node or the service one",
                             in_quotes(node.name.str()))};
  }
  return find_rival_declaration(wanted, context);
}

std::string node_digest_of(const Service& service) {
  if (!service.node) return "";
  auto hash = hash_of({service.node->address});
  for (const auto* pairs : {&service.node->meta, &service.node->tagged_addresses}) {
    for (const auto& [key, value] : *pairs) hash = hash_of({hash, key, value});
  }
  return hash;
}

bool is_left_to_esm(const Service& service, const Observed& observed) {
  if (!service.node || !observed.esm_is_alive().value_or(true)) return false;
  const auto* listed = observed.find_node(service.node->name);
  return external::asks_for_esm((listed != nullptr ? *listed : *service.node).meta);
}

bool undoes_other_writer(const Action& action, const PlanContext& context) {
  if (is_removal(action)) return true;
  const auto& service = service_of(action);
  const auto* node = service.node ? context.observed.find_node(service.node->name) : nullptr;
  // A writer deletes no node, so without one the catalog has lost the service.
  if (node == nullptr || std::holds_alternative<Conflict>(action)) return false;
  if (!service.node->skip_update && context.ownership.owns(*node) &&
      !node_changes(*service.node, *node).empty())
    return true;
  if (const auto* update = std::get_if<Update>(&action))
    return update->declaration_changed && context.find_ours(service.id) != nullptr;
  return context.lost.find(service.id) != nullptr;
}

}  // namespace consul_sync
