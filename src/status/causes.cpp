#include "status/causes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/redaction.h"
#include "base/text.h"
#include "model/describe.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/words.h"

namespace consul_sync::status {
namespace {

Cause cause_from_check(const CheckState& check, const Service& service) {
  using enum Cause::Kind;
  if (check.id == maintenance_check_id(service.id))
    return {maintenance, "in maintenance mode: " + in_quotes(check.notes)};
  if (check.id == node_maintenance_check_id())
    return {node_maintenance, "its node is in maintenance mode: " + in_quotes(check.notes)};
  if (check.id == stop_check_id(service.id) ||
      (check.id == lease_check_id(service.id) && check.notes.ends_with(marks::unreaped_note))) {
    return {stopped, "it stopped in maintenance mode, and stays registered only to keep that mode"};
  }
  if (check.id == lease_check_id(service.id)) {
    return {lease_lapsed,
            "its lease has lapsed: the consul-sync that registered it has stopped, is suspended or cannot "
            "reach the agent. Consul will remove the service"};
  }
  if (check.id == eviction_check_id(service.id))
    return {evicting, "being evicted: it stays critical until Consul removes it, within about 90 s"};

  const bool of_node = check.service != service.id;
  return {of_node ? node_check_failing : check_failing,
          fmt::format("{}check {} is {}{}", of_node ? "its node's " : "", describe(check),
                      consul_sync::to_word(check.health),
                      check.output.empty() && check.health == Health::critical ? ", with no output" : ""),
          redacted(check.output)};
}

std::vector<Cause> checks_in(Health health, const Service& service, const Observed& agent) {
  std::vector<Cause> found;
  for (const auto& holder : {service.id, external::node_checks_id_of(service)}) {
    for (const auto& check : agent.checks_of(holder)) {
      if (check.health == health) found.push_back(cause_from_check(check, service));
    }
  }
  return found;
}

Cause unconfirmed_because(const std::string& reason) {
  return {Cause::Kind::catalog_unreadable,
          "the agent has it, but the catalog cannot confirm that: " + reason};
}

/// Whether the catalog has the agent's version of the service, and holds no failure that the agent does not.
bool catalog_is_current(const Service& service, const Service& listed, const Observed& agent,
                        const Observed& catalog) {
  const auto has_reached_catalog = [&](const CheckState& check) {
    const auto* copy = catalog.find_check(check.id);
    // A check that fails on the agent is reported already, even if the catalog has yet to hear of it.
    return copy != nullptr && copy->health <= check.health;
  };
  const auto is_removed_but_failing = [&](const CheckState& copy) {
    return copy.health != Health::passing && agent.find_check(copy.id) == nullptr;
  };
  return marks::value_of(listed, marks::digest_key) == marks::value_of(service, marks::digest_key) &&
         std::ranges::all_of(agent.checks_of(service.id), has_reached_catalog) &&
         std::ranges::none_of(catalog.checks_of(service.id), is_removed_but_failing);
}

std::optional<Cause> cause_from_catalog(const Service& service, const Observed& agent,
                                        const Observed& catalog) {
  const auto* listed = catalog.find(service.id);
  if (listed == nullptr && !service.token.empty())
    return unconfirmed_because("only the service's own token may read it");
  if (listed == nullptr)
    return Cause{Cause::Kind::not_in_catalog, "the agent has it, but the catalog does not"};
  if (catalog_is_current(service, *listed, agent, catalog)) return {};
  return Cause{Cause::Kind::catalog_behind, "the catalog has an older state of it than the agent"};
}

}  // namespace

std::string_view to_word(Cause::Kind kind) {
  constexpr std::array words{"filtered",
                             "not_registered",
                             "conflict",
                             "evicting",
                             "maintenance",
                             "node_maintenance",
                             "lease_lapsed",
                             "check_failing",
                             "node_check_failing",
                             "not_in_catalog",
                             "catalog_behind",
                             "catalog_unreadable",
                             "bad_input",
                             "no_port",
                             "container_unhealthy",
                             "container_restarting",
                             "stopped",
                             "unprobed"};
  return words.at(static_cast<std::size_t>(kind));
}

Cause cause_of(const Omission& omission) {
  constexpr std::array kinds{Cause::Kind::no_port, Cause::Kind::container_unhealthy,
                             Cause::Kind::container_restarting};
  return {kinds.at(static_cast<std::size_t>(omission.kind)), omission.message};
}

std::vector<Cause> causes_for(const Service& registered, const Observed& agent,
                              const Result<Observed>& catalog) {
  auto causes = checks_in(Health::critical, registered, agent);
  if (!catalog) {
    causes.push_back(unconfirmed_because(catalog.error().message));
    return causes;
  }
  // Some node checks, such as whether the servers can reach the node, exist only in the catalog.
  for (const auto& check : catalog->checks_of(external::node_checks_id_of(registered))) {
    if (check.health == Health::critical && agent.find_check(check.id) == nullptr)
      causes.push_back(cause_from_check(check, registered));
  }
  if (auto cause = cause_from_catalog(registered, agent, *catalog)) causes.push_back(std::move(*cause));
  return causes;
}

std::vector<Cause> warnings_for(const Service& registered, const Observed& agent) {
  return checks_in(Health::warning, registered, agent);
}

Health health_of(const Service& registered, const Observed& agent) {
  auto worst = Health::passing;
  for (const auto& holder : {registered.id, external::node_checks_id_of(registered)}) {
    for (const auto& check : agent.checks_of(holder)) worst = std::max(worst, check.health);
  }
  return worst;
}

}  // namespace consul_sync::status
