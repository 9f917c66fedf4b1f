#include "plan/external_nodes.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/external.h"

namespace consul_sync {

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

std::vector<FieldChange> own_node_changes(const Service& wanted, const Service& registered,
                                          const Ownership& ownership) {
  if (!wanted.node || !registered.node || !ownership.owns(*registered.node)) return {};
  return node_changes(*wanted.node, *registered.node);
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
  // The qualified IDs of a node's services have one prefix. The first of those services decides.
  const auto prefix = external::node_checks_id_of(wanted);
  // A caller of the library gives plain IDs. Its target is an agent, which refuses the service.
  if (!wanted.id.str().starts_with(prefix.str())) return {};
  const auto first = context.desired.lower_bound(prefix);
  const auto& decider = first->second.service;
  const auto changes = decider.node ? node_changes(node, *decider.node) : std::vector<FieldChange>{};
  if (changes.empty()) return {};
  return Error{
      Error::Kind::conflict,
      fmt::format("{} declares the node {} too, at {}, with another {}; make the two node blocks equal",
                  describe(decider), in_quotes(node.name.str()), printable(decider.origin),
                  printable(changes.front().field))};
}

}  // namespace consul_sync
