#include "engine/role_tracker.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"
#include "model/describe.h"
#include "model/registration.h"
#include "model/roles.h"

namespace consul_sync {
namespace {

using namespace std::chrono_literals;

// A result is overdue when it comes this much later than its interval and its timeout allow.
constexpr Duration allowed_lateness = 2s;

// A role is flapping once it has been withdrawn more often than this, with no quiet time in between.
constexpr int withdrawals_by_accident = 3;
constexpr Duration quiet_time = 1min;

Duration delay_while_flapping(int earlier_flaps) {
  return std::min<Duration>(1s * (1 << std::min(earlier_flaps, 5)), 30s);
}

}  // namespace

void RoleTracker::declared(const Service& service) {
  if (service.roles.empty()) return forget(service.id);
  auto& states = services_[service.id];
  const auto before = std::exchange(states, {});
  for (const auto& role : service.roles) {
    const auto same = std::ranges::find(before, role, &State::role);
    states.push_back(same != before.end() ? *same : State{role});
    if (same != before.end()) continue;
    std::erase_if(news_,
                  [&](const News& news) { return news.service == service.id && news.role == role.name; });
    news_.push_back({service.id, role.name});
  }
}

bool RoleTracker::add_result(const ServiceId& id, const std::string& role, bool succeeded,
                             const std::string& output) {
  if (find(id, role) == nullptr) return false;
  failing_[id].erase(role);
  if (!succeeded) failing_[id].insert(role);
  news_.push_back({id, role, succeeded, one_line_excerpt(output)});
  return true;
}

std::vector<RoleTracker::Change> RoleTracker::advance_to(TimePoint now) {
  std::vector<Change> changes;
  for (auto& news : std::exchange(news_, {})) {
    auto* state = find(news.service, news.role);
    if (state == nullptr) continue;
    // The role may have been taken off the agent while its result was overdue, so it is granted anew.
    if (now >= state->overdue_at && state->verdict == true) state->verdict.reset();
    state->overdue_at = after(after(now + allowed_lateness, state->role.interval), state->role.timeout);
    if (!news.succeeded) continue;
    state->succeeded = news.succeeded;
    state->output = std::move(news.output);
    (*news.succeeded ? record_success : record_failure)(news.service, *state, now, changes);
  }
  return changes;
}

void RoleTracker::record_success(const ServiceId& id, State& state, TimePoint now,
                                 std::vector<Change>& changes) {
  state.successes_in_a_row = std::min(state.successes_in_a_row, state.role.successes - 1) + 1;
  if (state.verdict == true || state.successes_in_a_row < state.role.successes || now < state.no_grant_before)
    return;
  state.verdict = true;
  changes.push_back({id, state.role.name, Change::Kind::granted, state.output});
}

void RoleTracker::record_failure(const ServiceId& id, State& state, TimePoint now,
                                 std::vector<Change>& changes) {
  state.successes_in_a_row = 0;
  const auto before = std::exchange(state.verdict, false);
  if (before == false) return;
  changes.push_back(
      {id, state.role.name, before ? Change::Kind::withdrawn : Change::Kind::first_failure, state.output});
  if (!before) return;

  if (now - std::exchange(state.withdrawn_at, now) > quiet_time) state.recent_withdrawals = 0;
  const int earlier_flaps = state.recent_withdrawals++ - withdrawals_by_accident;
  if (earlier_flaps < 0) return;
  const auto delay = delay_while_flapping(earlier_flaps);
  state.no_grant_before = now + delay;
  changes.push_back({id, state.role.name, Change::Kind::flapping, state.output, delay, earlier_flaps});
}

RoleVerdicts RoleTracker::verdicts(const Service& declared, TimePoint now) const {
  RoleVerdicts verdicts;
  const auto failing = failing_.find(declared.id);
  for (const auto& state : states_of(declared.id)) {
    const bool has_failed = failing != failing_.end() && failing->second.contains(state.role.name);
    if (has_failed || state.verdict == false || now >= after(state.overdue_at, lease_of(declared))) {
      verdicts.emplace(state.role.name, false);
    } else if (state.verdict && now < state.overdue_at) {
      verdicts.emplace(state.role.name, true);
    }
  }
  return verdicts;
}

bool RoleTracker::is_stalled(const ServiceId& id, TimePoint now) const {
  return std::ranges::any_of(states_of(id), [&](const State& state) { return now >= state.overdue_at; });
}

bool RoleTracker::supports(const ServiceId& id, const std::string& role) const {
  return std::ranges::any_of(states_of(id), [&](const State& state) {
    return state.role.name == role && state.succeeded == true && state.verdict != false;
  });
}

std::vector<RoleStatus> RoleTracker::status(const ServiceId& id, const Service* registered,
                                            TimePoint now) const {
  std::vector<RoleStatus> statuses;
  for (const auto& state : states_of(id)) {
    statuses.push_back({.name = state.role.name,
                        .held = registered != nullptr && holds_role(*registered, state.role.name),
                        .probe_succeeded = state.succeeded,
                        .output = state.output,
                        .flapping = state.recent_withdrawals > withdrawals_by_accident &&
                                    now - state.withdrawn_at <= quiet_time});
  }
  return statuses;
}

std::span<const RoleTracker::State> RoleTracker::states_of(const ServiceId& id) const {
  const auto tracked = services_.find(id);
  return tracked == services_.end() ? std::span<const State>{} : tracked->second;
}

RoleTracker::State* RoleTracker::find(const ServiceId& id, const std::string& role) {
  const auto tracked = services_.find(id);
  if (tracked == services_.end()) return nullptr;
  auto& states = tracked->second;
  const auto found = std::ranges::find(states, role, [](const State& state) { return state.role.name; });
  return found == states.end() ? nullptr : &*found;
}

}  // namespace consul_sync
