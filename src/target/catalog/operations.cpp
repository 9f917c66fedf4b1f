#include "target/catalog/operations.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "consul/catalog_bodies.h"
#include "model/consul_limits.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/reports.h"
#include "plan/external_nodes.h"
#include "plan/own_checks.h"

namespace consul_sync::catalog {
namespace {

using Verb = consul::Operation::Verb;

/// Returns the entry only if it has exactly this ID. Otherwise a case twin has taken its place.
const KnownService* exact_entry_of(const ServiceId& id, const KnownEntries& known) {
  const auto* entry = known.service(id);
  return entry != nullptr && entry->id == external::plain(id) ? entry : nullptr;
}

/// Returns the known service with as much as `entry_of` needs.
Service as_holder(const KnownService& entry) {
  return {
      .name = entry.name, .id = external::qualified(entry.node, entry.id), .node = ExternalNode{entry.node}};
}

/// Returns the ID that a service has between the two transactions that rename it.
ServiceId rename_id(const ServiceId& id) {
  return external::qualified(external::node_of(id),
                             ServiceId{"_sync-rename-" + hash_of({lowercase(id.str())})});
}

/// A write replaces the whole check, so its status and output are carried over, unless it is to start anew.
consul::Operation check_write(const Check& check, const Service& service, bool starts_anew,
                              const KnownEntries& known) {
  const auto* node = known.node(service.node->name);
  const bool for_esm = external::asks_for_esm(service.node->meta) ||
                       (node != nullptr && external::asks_for_esm(node->node.meta));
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

bool touches(const Operations& operations, const consul::CheckEntry& check) {
  return std::ranges::any_of(operations, [key = key_of(check)](const consul::Operation& operation) {
    const auto* other = std::get_if<consul::CheckEntry>(&operation.entry);
    return other != nullptr && key_of(*other) == key;
  });
}

std::optional<consul::NodeEntry> node_write(const ExternalNode& wanted, const KnownEntries& known,
                                            const Ownership& ownership) {
  const auto* before = known.node(wanted.name);
  if (before == nullptr) return consul::NodeEntry{wanted};
  if (!may_change_node(wanted, before->node, ownership) || node_changes(wanted, before->node).empty())
    return {};
  consul::NodeEntry entry{wanted, before->id, before->index};
  entry.node.name = before->node.name;
  return entry;
}

/// A node's new address moves its other services too. Returns writes that make our checks of those critical.
Operations resets_for_move(const ExternalNode& wanted, const Service& written, const KnownEntries& known,
                           const Ownership& ownership, std::size_t most) {
  Operations resets;
  const auto* before = known.node(wanted.name);
  if (before == nullptr || before->node.address == wanted.address) return resets;
  for (const auto& service : known.moving_with(wanted.name)) {
    if (!ownership.owns(service) || known.service(service.id) == known.service(written.id)) continue;
    for (const auto* check : known.checks_of(service.id)) {
      if (!marks::is_marked(check->state) || check->state.health == Health::critical) continue;
      auto reset = *check;
      reset.state.health = Health::critical;
      reset.state.output.clear();
      resets.push_back({Verb::write, std::move(reset)});
      if (resets.size() == most) return resets;
    }
  }
  return resets;
}

/// Writes the service of a `Register` or an `Update`, and its checks, under this ID.
void add_service_write(const Action& write, const ServiceId& id, const KnownEntries& known,
                       Operations& operations) {
  const auto& service = service_of(write);
  const auto resets = resets_of(write);
  const auto* replaced = known.service(id);
  consul::ServiceEntry entry{service.node->name, service, replaced != nullptr ? replaced->index : 0};
  entry.service.id = external::plain(id);
  operations.push_back({Verb::write, std::move(entry)});

  const Service holder{.name = service.name, .id = id, .node = service.node};
  for (const auto& check : service.checks) {
    operations.push_back(
        check_write(check, holder, std::ranges::count(resets, check.id, &CheckReset::check) > 0, known));
  }
  for (const auto& reset : resets) {
    const auto* left = reset.placeholder ? exact_entry_of(reset.holder, known) : nullptr;
    if (left != nullptr && left != known.service(rename_id(service.id)))
      operations.push_back(check_write(*reset.placeholder, as_holder(*left), true, known));
  }
  const auto* update = std::get_if<Update>(&write);
  if (update == nullptr) return;
  for (const auto* stale : known.checks_of(service.id)) {
    // A declared check may be its case twin.
    const auto is_it = [&](const CheckId& check) { return known.check(check) == stale; };
    if (std::ranges::any_of(update->stale_checks, is_it) && !touches(operations, *stale))
      operations.push_back({Verb::remove, *stale});
  }
}

/// Removes a service, after giving its remaining checks and its maintenance mode to one on the same node.
void add_hand_over(const ServiceId& from, const ServiceId& to, const std::string& name,
                   const KnownEntries& known, Operations& operations) {
  for (const auto* check : known.checks_of(from)) {
    auto moved = *check;
    if (check == known.check(maintenance_check_id(from))) {
      const auto* replaced = known.check(maintenance_check_id(to));
      moved.state.id = maintenance_check_id(external::plain(to));
      moved.index = replaced != nullptr ? replaced->index : 0;
    }
    moved.state.service = external::plain(to);
    moved.service_name = name;
    if (!touches(operations, moved)) operations.push_back({Verb::write, std::move(moved)});
  }
  operations.push_back({Verb::remove, known.service(from)->entry()});
}

Result<Stage> registration_of(const Action& write, const KnownEntries& known, const Ownership& ownership) {
  const auto& service = service_of(write);
  if (!service.node)
    return fail(Error::Kind::invalid, "it has no node, which a service in the catalog needs");
  Stage stage;
  auto& operations = stage.operations;
  Operations resets;
  if (auto node = node_write(*service.node, known, ownership)) {
    // Those that may not fit into the transaction of the move go before it.
    constexpr std::size_t most_resets = consul::CatalogApi::most_operations / 2;
    resets = resets_for_move(node->node, service, known, ownership, most_resets);
    if (resets.size() == most_resets) return Stage{std::move(resets), false};
    operations.push_back({Verb::write, std::move(*node)});
  }

  // From 2.0, no transaction may give a stored ID another name, even if it deletes that ID first. So the
  // service takes its new name under another ID, and then gets its own ID back. Clients always find one of
  // the two, and a process that finds the other ID finishes the work.
  const auto meanwhile = rename_id(service.id);
  const auto* before = known.service(service.id);
  stage.is_last = before == nullptr || before->name == service.name;
  const auto& id = stage.is_last ? service.id : meanwhile;
  const auto& other_id = stage.is_last ? meanwhile : service.id;
  add_service_write(write, id, known, operations);
  if (known.service(other_id) != nullptr) add_hand_over(other_id, id, service.name, known, operations);

  for (auto& reset : resets) {
    if (!touches(operations, std::get<consul::CheckEntry>(reset.entry)))
      operations.push_back(std::move(reset));
  }
  return stage;
}

}  // namespace

Result<Stage> operations_for(const Action& action, const KnownEntries& known, const Ownership& ownership) {
  if (registers(action)) return registration_of(action, known, ownership);
  if (const auto* conflict = std::get_if<Conflict>(&action)) return fail(conflict->reason);
  const auto* entry = exact_entry_of(service_of(action).id, known);
  return entry != nullptr ? Stage{{{Verb::remove, entry->entry()}}} : Stage{};
}

Result<Stage> operations_for_maintenance(const Service& service, const std::optional<std::string>& reason,
                                         const KnownEntries& known) {
  const auto* holder = exact_entry_of(service.id, known);
  if (holder == nullptr) return fail(Error::Kind::not_found, "the catalog does not have it");
  if (reason)
    return Stage{{check_write(maintenance_check(service.id, *reason), as_holder(*holder), true, known)}};
  const auto* check = known.check(maintenance_check_id(service.id));
  return check != nullptr ? Stage{{{Verb::remove, *check}}} : Stage{};
}

Result<Stage> operations_for(const CheckResult& result, const KnownEntries& known) {
  const auto* before = known.check(result.check);
  if (before == nullptr) return fail(Error::Kind::not_found, "the catalog does not have the check");
  if (!is_news_to_catalog(before->state, result.health, result.output)) return Stage{};

  auto entry = *before;
  entry.state.health = result.health;
  entry.state.output = result.output.substr(0, default_max_output_bytes);
  return Stage{{{Verb::write, std::move(entry)}}};
}

}  // namespace consul_sync::catalog
