#include "target/catalog/operations.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/overloaded.h"
#include "consul/catalog_bodies.h"
#include "model/consul_limits.h"
#include "model/external.h"
#include "model/ids.h"
#include "plan/external_nodes.h"
#include "plan/own_checks.h"

namespace consul_sync::catalog {
namespace {

using Verb = consul::Operation::Verb;

/// Returns the entry only if it has exactly this ID. Otherwise a case twin has taken its place.
const consul::ServiceEntry* exact_entry_of(const ServiceId& id, const KnownEntries& known) {
  const auto* entry = known.service(id);
  return entry != nullptr && entry->service.id == external::plain(id) ? entry : nullptr;
}

/// Returns the known service with as much as `entry_of` needs.
Service as_holder(const consul::ServiceEntry& entry) {
  return {.name = entry.service.name,
          .id = external::qualified(entry.node, entry.service.id),
          .node = ExternalNode{entry.node}};
}

/// A write replaces the whole check, so its status and output are carried over, unless it is to start anew.
consul::Operation check_write(const Check& check, const Service& service, bool starts_anew,
                              const KnownEntries& known) {
  const auto* node = known.node(service.node->name);
  const bool for_esm = external::is_left_to_esm(service.node->meta) ||
                       (node != nullptr && external::is_left_to_esm(node->node.meta));
  auto entry = consul::entry_of(check, service, for_esm);
  entry.state.health = check.initial_status.value_or(Health::critical);
  if (const auto* before = known.check(check.id)) {
    entry.index = before->index;
    if (!starts_anew) {
      entry.state.health = before->state.health;
      entry.state.output = before->state.output;
    }
  }
  return {Verb::write, std::move(entry)};
}

void add_node_write(const ExternalNode& wanted, const KnownEntries& known, const Ownership& ownership,
                    Operations& operations) {
  const auto* before = known.node(wanted.name);
  if (before == nullptr) return operations.push_back({Verb::write, consul::NodeEntry{wanted}});
  if (!ownership.owns(before->node) || node_changes(wanted, before->node).empty()) return;
  consul::NodeEntry entry{wanted, before->id, before->index};
  entry.node.name = before->node.name;
  operations.push_back({Verb::write, std::move(entry)});
}

Result<Operations> registration_of(const Service& service, std::span<const CheckReset> resets,
                                   std::span<const CheckId> stale_checks, const KnownEntries& known,
                                   const Ownership& ownership) {
  if (!service.node)
    return fail(Error::Kind::invalid, "it has no node, which a service in the catalog needs");
  Operations operations;
  add_node_write(*service.node, known, ownership, operations);

  const auto* before = known.service(service.id);
  consul::ServiceEntry entry{service.node->name, service, before != nullptr ? before->index : 0};
  entry.service.id = external::plain(service.id);
  operations.push_back({Verb::write, std::move(entry)});

  for (const auto& check : service.checks) {
    operations.push_back(
        check_write(check, service, std::ranges::count(resets, check.id, &CheckReset::check) > 0, known));
  }
  for (const auto& reset : resets) {
    const auto* holder = reset.placeholder ? exact_entry_of(reset.holder, known) : nullptr;
    if (holder != nullptr)
      operations.push_back(check_write(*reset.placeholder, as_holder(*holder), true, known));
  }
  for (const auto& id : stale_checks) {
    // Another service may have taken the check meanwhile, or a declared one may be its case twin.
    const auto* stale = known.check(id);
    const auto is_declared = [&](const Check& check) { return known.check(check.id) == stale; };
    if (stale != nullptr &&
        known.service(external::qualified(stale->state.node, stale->state.service)) == before &&
        std::ranges::none_of(service.checks, is_declared))
      operations.push_back({Verb::remove, *stale});
  }
  return operations;
}

}  // namespace

Result<Operations> operations_for(const Action& action, const KnownEntries& known,
                                  const Ownership& ownership) {
  const Overloaded choose{
      [&](const Register& registration) {
        return registration_of(registration.service, registration.resets, {}, known, ownership);
      },
      [&](const Update& update) {
        return registration_of(update.service, update.resets, update.stale_checks, known, ownership);
      },
      [](const Conflict& conflict) -> Result<Operations> { return fail(conflict.reason); },
      [&](const auto& removal) -> Result<Operations> {
        const auto* entry = exact_entry_of(removal.service.id, known);
        return entry != nullptr ? Operations{{Verb::remove, *entry}} : Operations{};
      }};
  return std::visit(choose, action);
}

Result<Operations> operations_for_maintenance(const Service& service,
                                              const std::optional<std::string>& reason,
                                              const KnownEntries& known) {
  const auto* holder = exact_entry_of(service.id, known);
  if (holder == nullptr) return fail(Error::Kind::not_found, "the catalog does not have it");
  if (reason)
    return Operations{check_write(maintenance_check(service.id, *reason), as_holder(*holder), true, known)};
  const auto* check = known.check(maintenance_check_id(service.id));
  return check != nullptr ? Operations{{Verb::remove, *check}} : Operations{};
}

Result<Operations> operations_for(const CheckResult& result, const KnownEntries& known) {
  const auto* before = known.check(result.check);
  if (before == nullptr) return fail(Error::Kind::not_found, "the catalog does not have the check");
  const auto* node = known.node(before->state.node);
  if (node != nullptr && external::is_left_to_esm(node->node.meta)) return Operations{};
  if (before->state.health == result.health && (!before->state.output.empty() || result.output.empty()))
    return Operations{};

  auto entry = *before;
  entry.state.health = result.health;
  entry.state.output = result.output.substr(0, default_max_output_bytes);
  return Operations{{Verb::write, std::move(entry)}};
}

}  // namespace consul_sync::catalog
