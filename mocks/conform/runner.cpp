#include "conform/runner.h"

#include <algorithm>
#include <optional>
#include <string>
#include <thread>

#include "conform/baseline.h"
#include "conform/orphans.h"
#include "conform/trial.h"

namespace consul_sync::mocks::conform {
namespace {

std::optional<std::string> reason_to_skip(const Needs& needs, const Settings& settings) {
  if (needs.edits && settings.fixed) return "a --fixed registrar does not follow the definition file";
  if (needs.running && settings.run.empty()) return "it needs a registrar that stays running (--run)";
  if (needs.fake && !settings.upstreams.empty()) return "a real agent cannot be made to have this fault";
  return {};
}

}  // namespace

void play_all(const Settings& settings, std::vector<Row>& rows, Progress& progress,
              const std::stop_token& interrupted) {
  const OrphanKeeper orphans;
  // Each worker has one of these. An empty address stands for a new fake agent.
  auto agents = settings.upstreams.empty() ? std::vector<std::string>(rows.size()) : settings.upstreams;
  agents.resize(std::min<std::size_t>(agents.size(), settings.jobs));

  const auto applies = [&](const Row& row) { return !reason_to_skip(row.scenario->needs, settings); };
  tl::expected<std::vector<Wanted>, Outcome> baseline;
  if (settings.fixed && std::ranges::any_of(rows, applies))
    baseline = find_baseline({settings, agents.front(), {}, interrupted});

  const auto outcome_of = [&](const Scenario& scenario, const std::string& agent) -> Outcome {
    if (auto reason = reason_to_skip(scenario.needs, settings))
      return {.verdict = Verdict::skipped, .found = *reason};
    if (!baseline) return baseline.error();
    auto its_settings = settings;
    if (scenario.needs.current_profile) its_settings.profile = Profile::current;
    return Trial::play({its_settings, agent, *baseline, interrupted}, scenario.steps);
  };
  std::atomic<std::size_t> next;
  std::vector<std::jthread> workers;
  workers.reserve(agents.size());
  for (const auto& agent : agents) {
    workers.emplace_back([&] {
      for (auto i = next++; i < rows.size() && !interrupted.stop_requested(); i = next++) {
        rows[i].outcome = outcome_of(*rows[i].scenario, agent);
        if (rows[i].is_bad()) ++progress.bad;
        ++progress.finished;
      }
    });
  }
}

}  // namespace consul_sync::mocks::conform
