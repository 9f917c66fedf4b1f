#include "engine/reporter.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/catching.h"
#include "base/duration.h"
#include "base/text.h"
#include "engine/events.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/reports.h"
#include "model/roles.h"

namespace consul_sync {

Reporter::Reporter(EngineState engine, std::function<bool()> is_alive, Jitter& jitter,
                   std::vector<Event>& events)
    : engine_(engine), is_alive_(std::move(is_alive)), events_(events), queue_(jitter) {}

std::optional<work::Report> Reporter::take() {
  auto report = queue_.take(engine_.now);
  if (!report) return {};
  const auto* subject = subject_of(*report);
  if (subject == nullptr) {
    queue_.drop(report->check);
    return {};
  }
  if (!can_be_sent(*report, subject->service.id) || (report->is_lease && !may_renew(*report, *subject)))
    return {};
  queue_.sending(*report);
  if (report->is_lease) report->output += role_results_of(report->service);
  const auto& token = token_for(subject->service, report->service);
  return work::Report{std::move(*report), token};
}

void Reporter::accepted(const TtlReport& report, TimePoint reachable_since) {
  queue_.sent(report, engine_.now);
  if (report.is_lease) warn_if_late(report.ttl, engine_.now - std::max(report.due, reachable_since));
}

void Reporter::drop_reports_on(const Service& declared) {
  for (const auto* part : with_sidecar(declared)) {
    for (const auto& check : part->checks) {
      if (check.id != lease_check_id(part->id)) queue_.drop(check.id);
    }
  }
}

void Reporter::write_started(const Action& action) {
  const auto& service = service_of(action);
  // If the removal fails, the lease lapses and takes the service out of traffic all the same.
  if (is_removal(action)) return queue_.drop(lease_check_id(service.id));

  for (auto& role : marked_roles(service)) {
    if (role.held) roles_in_doubt_[service.id].insert(std::move(role.name));
  }
  // A new lease runs from the moment when the agent receives the write, and the reply may take longer than
  // the lease.
  const auto lease = lease_of(service);
  for (const auto* part : with_sidecar(service)) {
    for (const auto& check : part->checks) queue_.forget_lapse(check.id);
    if (lease == Duration::zero()) continue;
    const auto id = lease_check_id(part->id);
    if (std::ranges::count(part->checks, id, &Check::id) == 0 ||
        engine_.context.observed.find_check(id) != nullptr)
      continue;
    queue_.drop(id);
    queue_.keep_lease(part->id, lease, after(engine_.now, renewal_interval(lease)));
  }
}

std::vector<ServiceId> Reporter::list_ended() {
  queue_.drop_obsolete([&](const TtlReport& report) { return subject_of(report) == nullptr; }, engine_.now);
  std::erase_if(times_withheld_, [&](const auto& withheld) { return !queue_.is_queued(withheld.first); });
  std::erase_if(roles_in_doubt_, [&](const auto& doubted) {
    const auto& id = doubted.first;
    return !is_being_written(id) && !engine_.freshness.was_being_written(id) &&
           engine_.freshness.is_usable({key_of(id)}, engine_.now);
  });

  // No list shows the length of a lease, and a write that was applied in part can leave an earlier one.
  std::vector<ServiceId> lapsed_early;
  for (const auto* lease : queue_.leases_in_force(engine_.now)) {
    const auto* listed = engine_.context.observed.find_check(lease->check);
    const auto* holder = find_holder(engine_.context.desired, lease->service);
    if (listed != nullptr && listed->health == Health::critical && holder != nullptr)
      lapsed_early.push_back(holder->service.id);
  }
  return lapsed_early;
}

void Reporter::resume(const Service& declared, std::optional<TimePoint> written_at) {
  const auto now = engine_.now;
  const auto lease = lease_of(declared);
  for (const auto* part : with_sidecar(declared)) {
    for (const auto& check : part->checks) {
      const auto* state = engine_.context.observed.find_check(check.id);
      if (state == nullptr) continue;
      if (lease == Duration::zero() || check.id != lease_check_id(part->id)) {
        queue_.resume(check.id, now);
        continue;
      }
      // A lease that an earlier process left may be about to lapse, so it is renewed at once.
      const auto renewed_at = queue_.is_queued(check.id) ? now : written_at;
      // A lease's output holds the roles' last results, which must not be older than a write of the roles.
      const bool has_old_results = written_at && !declared.roles.empty();
      const bool can_wait = state->health == Health::passing && renewed_at && !has_old_results;
      const auto next_renewal = after(renewed_at.value_or(now), renewal_interval(lease));
      queue_.keep_lease(part->id, lease, can_wait ? next_renewal : now);
    }
  }
}

const Registration* Reporter::subject_of(const TtlReport& report) const {
  const auto* holder = find_holder(engine_.context.desired, report.service);
  if (holder == nullptr) {
    // A lease is renewed until the removal of its service is sent.
    const auto* record = report.is_lease ? engine_.records.find(report.service) : nullptr;
    return record != nullptr ? &record->last_declared() : nullptr;
  }
  const auto& part = holder->service.id == report.service ? holder->service : *holder->service.sidecar;
  return report.is_lease || std::ranges::count(part.checks, report.check, &Check::id) > 0 ? holder : nullptr;
}

bool Reporter::is_being_written(const ServiceId& id) const {
  return engine_.in_flight.count_holding({key_of(id)}) > 0;
}

bool Reporter::can_be_sent(const TtlReport& report, const ServiceId& subject) const {
  // The application's reports must arrive in order. Lease renewals are identical, so a second may be sent
  // while the first is unanswered.
  if (engine_.in_flight.count_holding({key_of(report.check)}) >= (report.is_lease ? 2U : 1U)) return false;
  // The write that discards the old task's health would discard the new task's report too.
  if (!report.is_lease && engine_.records.at(subject).has_restarted()) return false;
  const auto* check = engine_.context.observed.find_check(report.check);
  // The agent may already have a lease whose registration it has not answered.
  if (check == nullptr) return report.is_lease && is_being_written(subject);
  const auto* service = engine_.context.find_ours(report.service);
  return check->service == report.service && service != nullptr && marks::is_marked(*check) &&
         takes_reports(*check, *service);
}

/// The rule for renewing a lease: the program makes progress, and the service's roles do not object.
bool Reporter::may_renew(const TtlReport& lease, const Registration& subject) {
  if (program_is_alive()) {
    // A sidecar gets traffic only for its parent's roles, so the subject's roles decide for both.
    const auto objection = objection_of_roles(subject.service, lease.check);
    if (!objection) {
      times_withheld_.erase(lease.check);
      return true;
    }
    // A first result or a withdrawal is usually just about to arrive, so only a second refusal is logged.
    if (++times_withheld_[lease.check] == 2) events_.push_back(events::lease_withheld(subject, *objection));
  }
  const auto ask_again_in = std::min<Duration>(renewal_interval(lease.ttl), std::chrono::seconds{1});
  // Earlier failures are forgotten, so that the write or list that ends the objection ends this wait too.
  queue_.drop(lease.check);
  queue_.keep_lease(lease.service, lease.ttl, engine_.now + ask_again_in);
  return false;
}

bool Reporter::program_is_alive() {
  if (!is_alive_) return true;
  const auto alive = catching("is_alive", [&] { return Result<bool>{is_alive_()}; });
  const bool had_stalled = std::exchange(program_has_stalled_, !alive.value_or(false));
  if (program_has_stalled_ && !had_stalled) {
    events_.push_back(
        events::leases_withheld(alive ? "this program has stopped making progress" : alive.error().message));
  }
  return !program_has_stalled_;
}

/// A role must not outlive its prober. So the lease is left to lapse while results are overdue, and while the
/// agent may hold a role that the last result does not support, as when its withdrawal keeps failing.
std::optional<std::string> Reporter::objection_of_roles(const Service& subject, const CheckId& lease) {
  const auto& id = subject.id;
  const auto* registered = engine_.context.find_ours(id);
  if (registered == nullptr && !is_being_written(id)) return {};
  if (engine_.roles.is_stalled(id, engine_.now)) return "the probe of one of its roles is overdue";

  const auto doubted = roles_in_doubt_.find(id);
  auto may_be_held = doubted != roles_in_doubt_.end() ? doubted->second : std::set<std::string>{};
  for (auto& role : registered != nullptr ? marked_roles(*registered) : std::vector<MarkedRole>{}) {
    if (role.held) may_be_held.insert(std::move(role.name));
  }
  const auto is_supported = [&](const std::string& role) { return engine_.roles.supports(id, role); };
  if (const auto role = std::ranges::find_if_not(may_be_held, is_supported); role != may_be_held.end())
    return fmt::format("it may be registered with the role {}, which no probe confirms", in_quotes(*role));

  // While this process let the lease lapse, another may have granted any role.
  const auto lapse = queue_.lapse_of(lease);
  if (lapse && *lapse < engine_.now && engine_.freshness.listed_at() < *lapse &&
      (engine_.records.at(id).is_leaving() ||
       !std::ranges::all_of(subject.roles, is_supported, &Role::name))) {
    needs_list_ = true;
    return "it has lapsed, and the agent has not been read since";
  }
  return {};
}

std::string Reporter::role_results_of(const ServiceId& id) const {
  std::string lines;
  for (const auto& role : engine_.roles.status(id, nullptr, engine_.now)) {
    if (!role.probe_succeeded) continue;
    lines +=
        role_result_line(role.name, fmt::format("{}{}{}{}", *role.probe_succeeded ? "succeeded" : "failed",
                                                role.flapping ? ", and is flapping" : "",
                                                role.output.empty() ? "" : ": ", role.output));
  }
  return lines;
}

/// Warns if the lease may have lapsed before its renewal was confirmed, but at most once in its length.
void Reporter::warn_if_late(Duration lease, Duration late_by) {
  const auto gap = renewal_interval(lease) + late_by;
  const auto quiet_for = warned_of_lateness_at_ ? engine_.now - *warned_of_lateness_at_ : Duration::max();
  if (gap < lease || quiet_for < lease) return;
  // After this many lease lengths without a warning, a warning counts as a new problem and is logged again.
  constexpr int quiet_leases = 10;
  lateness_repeats_ = quiet_for / lease < quiet_leases ? lateness_repeats_ + 1 : 0;
  warned_of_lateness_at_ = engine_.now;
  events_.push_back(events::lease_renewed_late(lease, gap, lateness_repeats_));
}

}  // namespace consul_sync
