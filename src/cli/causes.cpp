#include "cli/causes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/words.h"

namespace consul_sync::cli {
namespace {

Cause cause_in(const CheckState& check, const Service& service) {
  using enum Cause::Kind;
  if (check.id == maintenance_check_id(service.id)) {
    return {maintenance, fmt::format("in maintenance mode: {}; `consul-sync maint disable {}` ends it",
                                     in_quotes(check.notes), printable(service.name))};
  }
  if (check.id == CheckId{"_node_maintenance"}) {
    return {node_maintenance,
            fmt::format("its node is in maintenance mode: {}; `consul maint -disable` ends it",
                        in_quotes(check.notes))};
  }
  if (check.id == lease_check_id(service.id)) {
    return {lease_lapsed,
            "its lease has lapsed: the consul-sync that registered it has died, is suspended or cannot "
            "reach the agent. Consul will reap the service"};
  }
  if (check.id == eviction_check_id(service.id))
    return {evicting, "being evicted; Consul reaps it within about 90 s"};

  const bool of_node = check.service.empty();
  return {of_node ? node_check_failing : check_failing,
          fmt::format("{}check {} is {}{}", of_node ? "its node's " : "", in_quotes(check.name),
                      consul_sync::to_word(check.health),
                      check.output.empty() && check.health == Health::critical ? ", with no output" : ""),
          check.output};
}

std::optional<Cause> catalog_cause(const Service& service, const Observed& agent, const Observed& catalog) {
  constexpr auto advice =
      "if this lasts, see the agent's log: it may have lost its servers, or the token that registered the "
      "service may be gone, which `consul-sync apply --force` mends";
  const auto* listed = catalog.find(service.id);
  if (listed == nullptr && !service.token.empty()) {
    return Cause{
        Cause::Kind::catalog_unreadable,
        "the agent has it, but the catalog cannot confirm that: only the service's own token may read it"};
  }
  if (listed == nullptr) {
    return Cause{Cause::Kind::not_in_catalog,
                 fmt::format("the agent has it, but the catalog does not; {}", advice)};
  }

  const auto is_listed_alike = [&](const CheckState& check) {
    const auto* copy = catalog.find_check(check.id);
    return copy != nullptr && (copy->health == check.health || check.health != Health::passing);
  };
  const auto is_harmless = [&](const CheckState& copy) {
    return copy.health == Health::passing || agent.find_check(copy.id) != nullptr;
  };
  if (marks::value_of(*listed, marks::digest_key) == marks::value_of(service, marks::digest_key) &&
      std::ranges::all_of(agent.checks_of(service.id), is_listed_alike) &&
      std::ranges::all_of(catalog.checks_of(service.id), is_harmless)) {
    return {};
  }
  return Cause{Cause::Kind::catalog_behind,
               fmt::format("the catalog has an older state of it than the agent; {}", advice)};
}

}  // namespace

std::vector<Cause> causes_for(const Service& registered, const Observed& agent,
                              const Result<Observed>& catalog) {
  std::vector<Cause> causes;
  for (const auto& holder : {registered.id, ServiceId{}}) {
    for (const auto& check : agent.checks_of(holder)) {
      if (check.health != Health::passing) causes.push_back(cause_in(check, registered));
    }
  }
  if (!catalog) {
    causes.push_back({Cause::Kind::catalog_unreadable,
                      "the agent has it, but the catalog cannot confirm that: " + catalog.error().message});
    return causes;
  }
  // Only the servers know whether they can reach the node.
  for (const auto& check : catalog->checks_of({})) {
    if (check.health != Health::passing && agent.find_check(check.id) == nullptr)
      causes.push_back(cause_in(check, registered));
  }
  if (auto cause = catalog_cause(registered, agent, *catalog)) causes.push_back(std::move(*cause));
  return causes;
}

Health health_of(const Service& registered, const Observed& agent) {
  auto worst = Health::passing;
  for (const auto& holder : {registered.id, ServiceId{}}) {
    for (const auto& check : agent.checks_of(holder)) worst = std::max(worst, check.health);
  }
  return worst;
}

}  // namespace consul_sync::cli
