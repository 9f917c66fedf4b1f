#include "status/survey.h"

#include <algorithm>
#include <utility>

#include "base/polling.h"
#include "model/marks.h"
#include "plan/ownership.h"
#include "status/probing.h"

namespace consul_sync::status {

Result<Snapshot> take_snapshot(Target& target, const std::vector<Secret>& tokens,
                               const std::optional<Owner>& owner) {
  return observe(target, tokens).map([&](Observed&& listed) {
    auto published = listed.services().empty() ? Observed{} : target.published(listed);
    std::set<Owner> probing;
    for (const auto& [id, service] : listed.services()) {
      if (prober_of(service, listed) == Finding::Prober::writer && is_held_by(service, owner))
        probing.insert(*marks::owner_of(service));
    }
    return Snapshot{std::move(listed), std::move(published), writers_of(target, probing)};
  });
}

Result<Survey> survey(Target& target, const Query& query) {
  return take_snapshot(target, query.desired != nullptr ? tokens_of(*query.desired) : std::vector<Secret>{},
                       query.owner)
      .map([&](const Snapshot& snapshot) { return survey_of(diagnose(query, snapshot), query); });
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
    auto seen = look();
    const bool finished = seen ? seen->all_passing() : !seen.error().retry_can_help();
    if (finished || polling.is_over()) return seen;
    on_progress(seen ? std::ranges::count_if(seen->findings, &Finding::delays_wait) : 0, polling.left());
  }
}

}  // namespace consul_sync::status
