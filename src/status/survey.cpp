#include "status/survey.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "base/duration.h"
#include "target/agent/agent_target.h"
#include "target/agent/node.h"

namespace consul_sync::status {

Result<Findings> survey(Agent& agent, const Query& query) {
  AgentTarget target{agent};
  auto observed =
      observe(target, query.desired != nullptr ? tokens_of(*query.desired) : std::vector<Secret>{});
  if (!observed) return fail(observed.error());

  Snapshot snapshot{.agent = std::move(*observed), .services_hidden = agent.services_were_filtered()};
  if (!snapshot.agent.services().empty()) {
    snapshot.catalog = read_catalog(agent, snapshot.agent.node()).map([](CatalogNode node) {
      return Observed{std::move(node.services), std::move(node.checks)};
    });
  }
  return diagnose(query, snapshot);
}

bool all_serving(const Findings& findings, const Query& query) {
  return std::ranges::none_of(findings, &Finding::delays_wait) &&
         (query.desired != nullptr || std::ranges::any_of(findings, &Finding::awaited));
}

Result<Findings> survey_until_serving(Agent& agent, const Query& query, Duration limit,
                                      const WaitProgress& on_progress) {
  using namespace std::chrono_literals;
  const auto deadline = after(std::chrono::steady_clock::now(), limit);
  for (Duration pause = 50ms;; pause = std::min<Duration>(pause * 2, 1s)) {
    auto findings = survey(agent, query);
    const bool finished = findings ? all_serving(*findings, query) : !findings.error().retry_can_help();
    const Duration left = deadline - std::chrono::steady_clock::now();
    if (finished || left <= 0s) return findings;

    on_progress(findings ? std::ranges::count_if(*findings, &Finding::delays_wait) : 0, left);
    std::this_thread::sleep_for(std::min(pause, left));
  }
}

}  // namespace consul_sync::status
