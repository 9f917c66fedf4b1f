#include "engine/list_schedule.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"

namespace consul_sync {
namespace {

using namespace std::chrono_literals;

constexpr Duration interval_with_watches = 2min;
constexpr Duration interval_without_watches = 30s;

// Listing costs about 10 microseconds an item, so this rest keeps lists to a twentieth of the time.
constexpr Duration rest_per_item = 200us;
constexpr Duration shortest_rest = 100ms;
// Each of our own writes makes a watch fire. Up to this many services, a list after each takes under 3% of a
// core. The further rest keeps it so for more.
constexpr int services_within_budget = 1000;
constexpr Duration rest_per_further_service = 2ms;

}  // namespace

void ListSchedule::set_watching(bool watching) {
  if (std::exchange(watching_, watching) != watching && period_began_at_) schedule_periodic();
}

TimePoint ListSchedule::urgent_due(std::optional<TimePoint> retry_at) const {
  if (under_way_ || request_ == Urgency::before_writes) return TimePoint::min();
  return retry_at.value_or(periodic_due_);
}

TimePoint ListSchedule::requested_due(TimePoint needed_at) const {
  if (request_ == Urgency::now) return TimePoint::min();
  if (request_ == Urgency::within_budget) needed_at = std::min(needed_at, within_budget_at_);
  return request_ == Urgency::soon ? rested_at_ : std::max(needed_at, rested_at_);
}

void ListSchedule::begin(TimePoint now, std::vector<Secret> tokens) {
  under_way_ = true;
  request_ = Urgency::none;
  began_at_ = now;
  parts_left_ = std::move(tokens);
  std::ranges::reverse(parts_left_);
  parts_left_.emplace_back();
}

Secret ListSchedule::take_next_part() {
  auto token = std::move(parts_left_.back());
  parts_left_.pop_back();
  return token;
}

void ListSchedule::finish(TimePoint now, const Observed& listed) {
  under_way_ = false;
  period_began_at_ = began_at_;
  rested_at_ = now + std::max(shortest_rest, rest_per_item * static_cast<int>(listed.size()));
  const auto further = std::max(static_cast<int>(listed.services().size()) - services_within_budget, 0);
  within_budget_at_ =
      std::min(rested_at_ + rest_per_further_service * further, now + interval_without_watches);
  schedule_periodic();
}

void ListSchedule::abandon() {
  under_way_ = false;
  parts_left_.clear();
}

void ListSchedule::schedule_periodic() {
  const auto interval = interval_.value_or(watching_ ? interval_with_watches : interval_without_watches);
  periodic_due_ = std::max(after(*period_began_at_, jitter_.shorten(interval, 10)), rested_at_);
}

}  // namespace consul_sync
