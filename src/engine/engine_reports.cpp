// The part of the engine that takes the results of checks and of roles' probes, and hands out the reports
// that the `Reporter` chooses.

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "engine/engine.h"
#include "engine/events.h"
#include "target/errors.h"

namespace consul_sync {
namespace {

tl::unexpected<Error> no_ttl_check(const WorkloadId& workload, const std::string& check) {
  return fail(Error::Kind::not_found, fmt::format("workload {} declares no TTL check {}",
                                                  in_quotes(workload.str()), in_quotes(check)));
}

}  // namespace

Result<> Engine::update_ttl(const WorkloadId& workload, const std::string& name_or_id, Health health,
                            std::string output) {
  const auto found = find_check(workload, name_or_id);
  if (!found) return fail(found.error());
  const auto [part, check] = *found;
  const auto lifetime = report_lifetime(*check, *part);
  if (!lifetime || check->id == lease_check_id(part->id)) return no_ttl_check(workload, name_or_id);
  // This is far more than the agent keeps, and far less than the largest body that it takes.
  constexpr std::size_t longest_output = 65536;
  output.resize(std::min(output.size(), longest_output));
  if (traits_.elects_writer) {
    queue_report(opinion_.add(check->id, {part->id, check_key(*part, check->id), health, std::move(output),
                                          after(now_, *lifetime)}));
  } else {
    reporter_.add({check->id, part->id, health, std::move(output), *lifetime});
  }
  return {};
}

Result<DeclaredCheck> Engine::find_check(const WorkloadId& workload, const std::string& name_or_id) const {
  const auto& ids = desired_.ids_of(workload);
  const CheckId as_id{name_or_id};
  // One workload can have thousands of checks, so a check that is listed under this ID is looked up.
  if (const auto* listed = cache_.observed().find_check(as_id);
      listed != nullptr && ids.contains(listed->service)) {
    if (const auto found = desired_.find_check(listed->service, as_id)) return *found;
  }
  for (const auto& id : ids) {
    if (const auto found = desired_.find_check(id, as_id)) return *found;
  }

  std::vector<DeclaredCheck> named;
  for (const auto& id : ids) {
    const auto& service = desired_.services().at(id).service;
    std::ranges::copy(checks_named(name_or_id, service), std::back_inserter(named));
  }
  if (named.empty()) return no_ttl_check(workload, name_or_id);
  if (named.size() == 1) return named.front();
  return fail(
      Error::Kind::invalid,
      fmt::format(
          "workload {} has {} TTL checks named {}; name one as SERVICE/CHECK, or by its ID, such as {}",
          in_quotes(workload.str()), named.size(), in_quotes(name_or_id),
          in_quotes(named.front().check->id.str())));
}

Result<> Engine::update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                             bool succeeded, const std::string& output) {
  const auto& ids = desired_.ids_of(workload);
  if (ids.contains(service) && roles_.add_result(service, role, succeeded, output)) return {};
  bool found = false;
  for (const auto& id : ids) {
    if (desired_.services().at(id).service.name == service)
      found |= roles_.add_result(id, role, succeeded, output);
  }
  if (found) return {};
  return fail(Error::Kind::not_found,
              fmt::format("workload {} declares no service {} with the role {}", in_quotes(workload.str()),
                          in_quotes(service), in_quotes(role)));
}

void Engine::apply_role_results() {
  for (const auto& change : roles_.advance_to(now_)) {
    events_.push_back(events::role_changed(subject_of(change.service), change));
    write_roles(change.service);
  }
}

void Engine::write_roles(const ServiceId& id) {
  records_.at(id).roles_changed(freshness_.lists_begun());
  // The write goes before any other that is waiting.
  schedule(id, TimePoint::min());
}

TimePoint Engine::report_due() const {
  if (target_health_.is_unreachable() || duty_ != Duty::writer) return TimePoint::max();
  return in_flight_.report_may_start_at(reporter_.next_due());
}

std::optional<Work> Engine::next_report() {
  while (report_due() <= now_) {
    if (auto report = start_report()) return report;
  }
  return {};
}

std::optional<Work> Engine::start_report() {
  auto sent = reporter_.take();
  if (reporter_.take_need_of_list()) lists_.request(Urgency::soon);
  if (!sent) return {};
  if (!takes_results_for(sent->report.service)) {
    reporter_.withdraw(sent->report.check);
    return {};
  }
  RequestKeys keys{key_of(sent->report.check)};
  return hand_out(InFlight::Kind::report, std::move(*sent), std::move(keys));
}

void Engine::complete_report(const TtlReport& report, const WorkResult& result) {
  if (!result) return report_failed(report, result.error());
  target_health_.write_succeeded();
  reporter_.accepted(report, target_health_.reachable_since());

  const auto* before = cache_.observed().find_check(report.check);
  const bool changed = before != nullptr && before->health != report.health;
  cache_.record_report(report.check, report.health, report.output);
  if (const auto* holder = find_holder(desired_.services(), report.service))
    reaps_.observe(holder->service, cache_.observed(), now_);
  if (const auto* subject = changed ? reporter_.subject_of(report) : nullptr)
    events_.push_back(events::health_changed(*subject, *cache_.observed().find_check(report.check)));
}

void Engine::report_failed(const TtlReport& report, const Error& error) {
  const int repeats = reporter_.failed(report, error);
  if (target_health_.is_at_fault(report.service, error)) return target_failed(error);
  // Most often the agent has lost the check. The list leads to its repair, so a first failure raises no
  // event.
  lists_.request(Urgency::soon);
  const auto* subject = reporter_.subject_of(report);
  if (subject == nullptr || repeats == 0) return;
  const auto explained =
      explain_write(report.is_lease ? "renew the lease of" : "update a check of", subject->service, error);
  events_.push_back(events::failure(*subject, Event::Kind::failed, explained, repeats - 1));
}

}  // namespace consul_sync
