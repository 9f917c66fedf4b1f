#include "engine/work.h"

#include <utility>

#include "base/collections.h"
#include "base/overloaded.h"

namespace consul_sync {

std::vector<WorkResult> perform(Target& target, std::span<const Work> batch) {
  std::vector<const Action*> actions;
  std::vector<CheckResult> reports;
  for (const auto& work : batch) {
    if (const auto* write = std::get_if<work::Write>(&work.request)) actions.push_back(&write->action);
    if (const auto* sent = std::get_if<work::Report>(&work.request))
      reports.push_back({sent->report.check, sent->report.health, sent->report.output, sent->token});
  }
  const auto written = target.write(actions);
  const auto reported = target.report(reports);

  auto next_written = written.begin();
  auto next_reported = reported.begin();
  const auto no_content = [] { return Reply{}; };
  const Overloaded result_of{
      [&](const work::List& list) {
        return target.list(list.token).map([](Listing&& listing) { return Reply{std::move(listing)}; });
      },
      [&](const work::Write&) {
        return (next_written++)->map([](Outcome outcome) { return Reply{.outcome = outcome}; });
      },
      [&](const work::SetMaintenance& maintenance) {
        return target.set_maintenance(maintenance.service, maintenance.change.reason).map(no_content);
      },
      [&](const work::Report&) { return (next_reported++)->map(no_content); }};
  return transformed(batch, [&](const Work& work) { return std::visit(result_of, work.request); });
}

}  // namespace consul_sync
