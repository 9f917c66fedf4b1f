#include "status/cluster.h"

#include <algorithm>
#include <cstddef>
#include <future>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace consul_sync::status {
namespace {

// Each node takes two requests, so the round trips to the servers would add up on a single connection.
constexpr std::size_t most_connections = 8;

/// An agent sends a change of output alone to the catalog only after its `check_update_interval`.
void explain_missing_output(Cause& cause) {
  const bool is_of_check =
      cause.kind == Cause::Kind::check_failing || cause.kind == Cause::Kind::node_check_failing;
  if (is_of_check && cause.output.empty())
    cause.message += "; output reaches the catalog minutes late, so run `status` on the node";
}

Result<Findings> diagnose_nodes(std::unique_ptr<Agent> agent, std::span<const NodeName> nodes,
                                const Query& query) {
  Findings findings;
  for (const auto& node : nodes) {
    auto listed = agent->catalog(node);
    // The node has left since the nodes were listed.
    if (!listed && listed.error().kind == Error::Kind::not_found) continue;
    if (!listed) return fail(listed.error());
    // The node's agent is not asked, so the catalog stands for it.
    Snapshot snapshot{.agent = {listed->services, listed->checks}};
    snapshot.catalog = Observed{std::move(listed->services), std::move(listed->checks)};
    for (auto& finding : diagnose(query, snapshot)) {
      std::ranges::for_each(finding.causes, explain_missing_output);
      // A role's result is output too, so the catalog may have one from before a failover.
      for (auto& role : finding.roles) role.last_result.clear();
      findings.emplace_back(std::move(finding)).node = node;
    }
  }
  return findings;
}

}  // namespace

Result<Findings> diagnose_cluster(const Agent& agent, std::span<const NodeName> nodes, const Query& query) {
  const auto share = nodes.size() / most_connections + 1;
  std::vector<std::future<Result<Findings>>> parts;
  for (std::size_t first = 0; first < nodes.size(); first += share) {
    parts.push_back(std::async(std::launch::async, diagnose_nodes, agent.another_connection(),
                               nodes.subspan(first, std::min(share, nodes.size() - first)),
                               std::cref(query)));
  }
  Findings findings;
  for (auto& part : parts) {
    auto found = part.get();
    if (!found) return found;
    std::ranges::move(*found, std::back_inserter(findings));
  }
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tie(finding.service.name, finding.node, finding.service.id);
  });
  return findings;
}

}  // namespace consul_sync::status
