// Decides whether a node meets a group's constraints.

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/text.h"
#include "config/jobspec/place.h"

namespace consul_sync::jobspec {
namespace {

/// Checks the job's `region`, `datacenters` or `node_pool`, but only if the node's own has been given.
std::optional<Mismatch> outside_of(const std::vector<Text>& patterns, std::string_view key,
                                   const std::string& name, const Node& node) {
  const auto* fact = node.find(name);
  if (patterns.empty() || fact == nullptr || fact->from == Fact::From::nomad_default) return {};
  const auto matches = [&](const Text& pattern) {
    return fnmatch(pattern.value.c_str(), fact->value.c_str(), 0) == 0;
  };
  if (std::ranges::any_of(patterns, matches)) return {};
  return Mismatch{fmt::format("{} = {}", key, fmt::join(fields::values_of(patterns), ", ")), name,
                  fact->value, patterns.front().range};
}

}  // namespace

std::optional<Mismatch> first_mismatch(const JobSpec& job, const GroupSpec& group, const Node& node) {
  // Nomad runs a job for the region "global" in whichever region it is submitted to.
  if (!job.region.empty() && job.region.value != "global") {
    if (auto found = outside_of({job.region}, "region", "node.region", node)) return found;
  }
  if (auto found = outside_of(job.datacenters, "datacenters", "node.datacenter", node)) return found;
  if (!job.node_pool.empty() && job.node_pool.value != "all") {
    if (auto found = outside_of({job.node_pool}, "node_pool", "node.pool", node)) return found;
  }
  std::vector<Mismatch> found;
  const auto add = [&](const std::vector<Constraint>& constraints) {
    for (const auto& constraint : constraints) {
      if (auto mismatch = mismatch_of(constraint, node)) found.push_back(std::move(*mismatch));
    }
  };
  add(job.constraints);
  for (const auto* unit : units_of(group)) add(unit->constraints);
  if (found.empty()) return {};
  return *std::ranges::min_element(
      found, {}, [](const Mismatch& each) { return std::pair{each.is_guess, !each.rules_out}; });
}

hcl::Diagnostic explain_guess(const Mismatch& mismatch, const PlacementContext& context) {
  return context.guess(mismatch.range,
                       fmt::format("the node's {} is not known, so it is not known whether {} holds",
                                   printable(mismatch.fact), printable(mismatch.constraint)),
                       context.advice(Hint::give_fact, mismatch.fact));
}

hcl::Diagnostic explain(const Mismatch& mismatch, const GroupSpec& group, PlacementContext& context) {
  const auto fact = printable(mismatch.fact);
  std::string instead;
  std::string hint;
  if (!mismatch.value) {
    instead = ", and the node has no " + fact;
    hint = context.did_you_mean(mismatch.fact, [&] {
      fields::Names known;
      for (const auto& entry : context.node.facts) known.emplace_back(entry.first);
      return known;
    });
    if (hint.empty()) hint = context.advice(Hint::describe_node_or_ignore_constraints);
  } else if (!fact.empty()) {
    instead = fmt::format(", and the node's {} is {}", fact, in_quotes(*mismatch.value));
  }
  return hcl::warning(mismatch.range,
                      fmt::format("the group {} has no services here: it needs {}{}",
                                  in_quotes(group.name.value), printable(mismatch.constraint), instead),
                      std::move(hint));
}

}  // namespace consul_sync::jobspec
