#include "status/survey.h"

#include <algorithm>
#include <utility>

#include "base/polling.h"
#include "target/agent/agent_target.h"
#include "target/agent/node.h"

namespace consul_sync::status {

Result<Snapshot> take_snapshot(Agent& agent, const std::vector<Secret>& tokens) {
  AgentTarget target{agent};
  auto observed = observe(target, tokens);
  if (!observed) return fail(observed.error());

  Snapshot snapshot{.agent = std::move(*observed), .services_hidden = agent.services_were_filtered()};
  if (!snapshot.agent.services().empty()) {
    snapshot.catalog = read_catalog(agent, snapshot.agent.node()).map([](CatalogNode node) {
      return Observed{std::move(node.services), std::move(node.checks)};
    });
  }
  return snapshot;
}

bool Survey::all_passing() const {
  return !lacks_service && std::ranges::none_of(findings, &Finding::delays_wait);
}

Survey survey_of(Findings findings, const Query& query) {
  const auto is_found = [&](const std::string& name) {
    return std::ranges::any_of(findings,
                               [&](const Finding& found) { return is_called(found.service, name); });
  };
  const bool lacks_service =
      !std::ranges::all_of(query.names, is_found) ||
      (query.desired == nullptr && query.names.empty() && std::ranges::none_of(findings, &Finding::awaited));
  return {std::move(findings), lacks_service};
}

Result<Survey> survey_until_passing(const std::function<Result<Survey>()>& look, Duration limit,
                                    const WaitProgress& on_progress) {
  for (Polling polling{limit};; polling.pause()) {
    auto survey = look();
    const bool finished = survey ? survey->all_passing() : !survey.error().retry_can_help();
    if (finished || polling.is_over()) return survey;
    on_progress(survey ? std::ranges::count_if(survey->findings, &Finding::delays_wait) : 0, polling.left());
  }
}

}  // namespace consul_sync::status
