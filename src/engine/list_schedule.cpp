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

}  // namespace

void ListSchedule::request_soon() { request_ = std::max(request_, Request::soon); }

void ListSchedule::request_now() { request_ = std::max(request_, Request::now); }

void ListSchedule::request_before_writes() { request_ = Request::before_writes; }

void ListSchedule::set_watching(bool watching) {
  if (std::exchange(watching_, watching) != watching && period_began_at_) schedule_periodic();
}

TimePoint ListSchedule::urgent_due(std::optional<TimePoint> retry_at) const {
  if (under_way_ || request_ == Request::before_writes) return TimePoint::min();
  return retry_at.value_or(periodic_due_);
}

TimePoint ListSchedule::requested_due(TimePoint needed_at) const {
  if (request_ == Request::now) return TimePoint::min();
  return request_ == Request::soon ? rested_at_ : std::max(needed_at, rested_at_);
}

void ListSchedule::begin(TimePoint now, std::vector<Secret> tokens) {
  under_way_ = true;
  request_ = Request::none;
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

void ListSchedule::finish(TimePoint now, std::size_t items_listed) {
  under_way_ = false;
  period_began_at_ = began_at_;
  rested_at_ = now + std::max(shortest_rest, rest_per_item * static_cast<int>(items_listed));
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
