// The part of the engine that renews leases, and sends the application's reports to TTL checks.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "engine/engine.h"
#include "engine/events.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/reports.h"
#include "target/errors.h"

namespace consul_sync {

Result<> Engine::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                            std::string output) {
  // This is far more than the agent keeps, and far less than the largest body that it takes.
  constexpr std::size_t longest_output = 65536;
  output.resize(std::min(output.size(), longest_output));
  const auto& ids = desired_.ids_of(workload);
  // One workload can have thousands of checks, so a check that is listed under this ID is looked up.
  const auto* listed = cache_.observed().find_check(check);
  if (listed != nullptr && ids.contains(listed->service) &&
      desired_.services().at(listed->service).service.node &&
      add_report(listed->service, check, health, output))
    return {};
  bool found = false;
  for (const auto& id : ids) found |= add_report(id, check, health, output);
  if (found) return {};
  return fail(Error::Kind::not_found, fmt::format("workload {} declares no TTL check {}",
                                                  in_quotes(workload.str()), in_quotes(check)));
}

/// Queues the report for each check of the service that has this name or ID, and returns whether there is
/// one.
bool Engine::add_report(const ServiceId& id, const std::string& check, Health health,
                        const std::string& output) {
  bool found = false;
  for (const auto* part : with_sidecar(desired_.services().at(id).service)) {
    for (const auto& declared : part->checks) {
      if (declared.name != check && declared.id.str() != check) continue;
      const auto lifetime = report_lifetime(declared, *part);
      if (!lifetime || declared.id == lease_check_id(part->id)) continue;
      heartbeats_.add({declared.id, part->id, health, output, *lifetime}, now_);
      found = true;
    }
  }
  return found;
}

TimePoint Engine::report_due() const {
  if (target_health_.is_unreachable() || duty_ != Duty::writer) return TimePoint::max();
  return in_flight_.report_may_start_at(heartbeats_.next_due());
}

std::optional<Work> Engine::next_report() {
  while (auto due = report_due() <= now_ ? heartbeats_.take(now_) : std::nullopt) {
    if (auto report = start_report(std::move(*due))) return report;
  }
  return {};
}

/// Returns nothing if the report is obsolete, or must wait.
std::optional<Work> Engine::start_report(TtlReport report) {
  const auto* subject = subject_of(report);
  if (subject == nullptr) {
    heartbeats_.drop(report.check);
    return {};
  }
  // The application's reports must arrive in order. Lease renewals are identical, so a second may be sent
  // while the first is unanswered.
  RequestKeys keys{key_of(report.check)};
  if (in_flight_.count_holding(keys) >= (report.is_lease ? 2U : 1U) || !takes_our_reports(report)) return {};
  if (report.is_lease && !may_renew_lease(report)) return {};
  heartbeats_.sending(report, now_);
  if (report.is_lease) report.output += role_results_of(report.service);
  const auto& token = token_for(subject->service, report.service);
  return hand_out(InFlight::Kind::report, work::Report{std::move(report), token}, std::move(keys));
}

/// Returns the service that a report is about, unless the report is obsolete. A lease is renewed until the
/// removal of its service is sent.
const Registration* Engine::subject_of(const TtlReport& report) const {
  const auto* holder = find_holder(desired_.services(), report.service);
  if (holder == nullptr) {
    return report.is_lease && records_.find(report.service) != nullptr ? &subject_of(report.service)
                                                                       : nullptr;
  }
  const auto& part = holder->service.id == report.service ? holder->service : *holder->service.sidecar;
  return report.is_lease || std::ranges::count(part.checks, report.check, &Check::id) > 0 ? holder : nullptr;
}

bool Engine::takes_our_reports(const TtlReport& report) const {
  const auto* check = cache_.observed().find_check(report.check);
  // The agent may already have a lease whose registration it has not answered.
  if (check == nullptr) return report.is_lease && is_being_written(subject_of(report)->service.id);
  const auto* service = context_.find_ours(report.service);
  return check->service == report.service && service != nullptr && marks::is_marked(*check) &&
         takes_reports(*check, *service);
}

bool Engine::may_renew_lease(const TtlReport& report) {
  auto permission = lease_watch_.may_renew();
  if (permission.warning) events_.push_back(std::move(*permission.warning));
  // A sidecar has a copy of its parent's roles mark, and gets traffic only for its parent's roles.
  const auto& holder = subject_of(report)->service.id;
  const bool may_be_registered = context_.find_ours(holder) != nullptr || is_being_written(holder);
  if (permission.granted && (!may_be_registered || roles_allow_renewal(holder))) return true;
  const auto ask_again_in =
      std::min<Duration>(Heartbeats::renewal_interval(report.ttl), std::chrono::seconds{1});
  heartbeats_.resume(report.check, now_ + ask_again_in);
  return false;
}

void Engine::complete_report(const TtlReport& report, const WorkResult& result) {
  if (!result) return report_failed(report, result.error());
  target_health_.write_succeeded();
  heartbeats_.sent(report, now_);
  if (report.is_lease) {
    const auto late_by = now_ - std::max(report.due, target_health_.reachable_since());
    if (auto warning = lease_watch_.renewed(late_by, now_)) events_.push_back(std::move(*warning));
  }

  const auto* before = cache_.observed().find_check(report.check);
  const bool changed = before != nullptr && before->health != report.health;
  cache_.record_report(report.check, report.health, report.output);
  if (const auto* holder = find_holder(desired_.services(), report.service)) {
    reaps_.observe(holder->service, cache_.observed(), now_);
  }
  if (const auto* subject = changed ? subject_of(report) : nullptr)
    events_.push_back(events::health_changed(*subject, *cache_.observed().find_check(report.check)));
}

void Engine::report_failed(const TtlReport& report, const Error& error) {
  const auto* failures = heartbeats_.failed(report, error, now_);
  if (target_health_.is_at_fault(report.service, error)) return target_failed(error);
  // Most often the agent has lost the check. The list leads to its repair, so a first failure raises no
  // event.
  lists_.request_soon();
  const auto* subject = subject_of(report);
  if (subject == nullptr || failures == nullptr || failures->repeats() == 0) return;
  const auto explained = explain_write(report.is_lease         ? "renew the lease of"
                                       : subject->service.node ? "update a check of"
                                                               : "update a TTL check of",
                                       subject->service, error);
  events_.push_back(events::failure(*subject, Event::Kind::failed, explained, failures->repeats() - 1));
}

/// Queues the leases that a write of the service is about to create. Each runs from the moment when the agent
/// receives the write, and the reply may take longer than the lease.
void Engine::start_new_leases(const Service& service) {
  const auto lease = lease_of(service);
  if (lease == Duration::zero()) return;
  for (const auto* part : with_sidecar(service)) {
    const auto id = lease_check_id(part->id);
    if (std::ranges::count(part->checks, id, &Check::id) == 0 || cache_.observed().find_check(id) != nullptr)
      continue;
    heartbeats_.drop(id);
    heartbeats_.keep_lease(part->id, lease, after(now_, Heartbeats::renewal_interval(lease)));
  }
}

/// Queues the leases and the waiting reports of those of the service's checks that are on the agent. They go
/// on even while an edit of the service is refused. `written_at` is set just after a write.
void Engine::resume_reports(const Service& service, std::optional<TimePoint> written_at) {
  const auto lease = lease_of(service);
  for (const auto* part : with_sidecar(service)) {
    for (const auto& check : part->checks) {
      const auto* state = cache_.observed().find_check(check.id);
      if (state == nullptr) continue;
      if (lease == Duration::zero() || check.id != lease_check_id(part->id)) {
        heartbeats_.resume(check.id, now_);
        continue;
      }
      // A lease that an earlier process left may be about to lapse, so it is renewed at once.
      const auto renewed_at = heartbeats_.is_queued(check.id) ? now_ : written_at;
      const bool can_wait = state->health == Health::passing && renewed_at;
      const auto next_renewal = after(renewed_at.value_or(now_), Heartbeats::renewal_interval(lease));
      heartbeats_.keep_lease(part->id, lease, can_wait ? next_renewal : now_);
    }
  }
}

}  // namespace consul_sync
