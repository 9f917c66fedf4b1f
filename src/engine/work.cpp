#include "engine/work.h"

#include <utility>

#include "base/overloaded.h"

namespace consul_sync {
namespace {

Reply no_content() { return {}; }
Reply reply_with(Outcome outcome) { return {.outcome = outcome}; }

CheckResult result_in(const work::Report& sent) {
  return {sent.report.check, sent.report.health, sent.report.output, sent.token};
}

}  // namespace

WorkResult perform(Target& target, const Work& work) {
  const Overloaded send{
      [&](const work::List& list) {
        return target.list(list.token).map([&](Lists&& lists) {
          return Reply{std::move(lists), target.has_token()};
        });
      },
      [&](const work::Write& write) { return target.write(write.action, write.node).map(reply_with); },
      [&](const work::SetMaintenance& maintenance) {
        return target.set_maintenance(maintenance.service, maintenance.change.reason).map(no_content);
      },
      [&](const work::Report& sent) { return target.report(result_in(sent)).map(no_content); }};
  return std::visit(send, work.request);
}

std::vector<WorkResult> perform(Target& target, std::span<const Work> batch) {
  std::vector<const Action*> actions;
  std::vector<CheckResult> reports;
  NodeName node;
  for (const auto& work : batch) {
    if (const auto* sent = std::get_if<work::Report>(&work.request)) reports.push_back(result_in(*sent));
    if (const auto* write = std::get_if<work::Write>(&work.request)) {
      actions.push_back(&write->action);
      node = write->node;
    }
  }
  const auto written = target.write_all(actions, node);
  const auto reported = target.report_all(reports);

  std::vector<WorkResult> results;
  auto next_written = written.begin();
  auto next_reported = reported.begin();
  for (const auto& work : batch) {
    if (std::holds_alternative<work::Write>(work.request)) {
      results.push_back((next_written++)->map(reply_with));
    } else if (std::holds_alternative<work::Report>(work.request)) {
      results.push_back((next_reported++)->map(no_content));
    } else {
      results.push_back(perform(target, work));
    }
  }
  return results;
}

}  // namespace consul_sync
