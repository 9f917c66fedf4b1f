#include "engine/work_queue.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"

namespace consul_sync {

void WorkQueue::schedule(const ServiceId& id, Kind kind, TimePoint due) {
  erase(id);
  (kind == Kind::write ? writes_ : removals_).put(id, due);
}

void WorkQueue::erase(const ServiceId& id) {
  writes_.erase(id);
  removals_.erase(id);
  held_.erase(id);
  awaiting_requests_.erase(id);
  if (const auto awaited = successor_of_.extract(id)) by_successor_.erase({awaited.mapped(), id});
}

bool WorkQueue::contains(const ServiceId& id) const {
  return writes_.contains(id) || removals_.contains(id) || held_.contains(id) ||
         awaiting_requests_.contains(id);
}

std::optional<WorkQueue::Item> WorkQueue::take(TimePoint now) {
  if (auto item = writes_.take(now)) return item;
  if (auto item = removals_.take(now)) return item;
  auto item = held_.take(now >= held_until_ ? TimePoint::max() : now);
  if (item) item->due = std::min(item->due, held_until_);
  return item;
}

TimePoint WorkQueue::next_due() const {
  const auto hold_ends_at = held_.empty() ? TimePoint::max() : std::min(held_.next(), held_until_);
  return std::min({writes_.next(), removals_.next(), hold_ends_at});
}

void WorkQueue::advance_to(TimePoint now) {
  if (const auto hold = std::exchange(new_hold_, {})) held_until_ = after(now, *hold);
}

bool WorkQueue::delay_if_held(const ServiceId& id, TimePoint leaving_since, TimePoint now) {
  const auto latest = after(leaving_since, longest_hold_.value_or(Duration::max()));
  if (now >= std::min(held_until_, latest)) return false;
  held_.put(id, latest);
  return true;
}

void WorkQueue::stop_awaiting_requests(TimePoint now) {
  for (const auto& [id, kind] : std::exchange(awaiting_requests_, {})) schedule(id, kind, now);
}

void WorkQueue::await_successor(const ServiceId& id, const ServiceId& successor) {
  successor_of_.emplace(id, successor);
  by_successor_.emplace(successor, id);
}

void WorkQueue::successor_registered(const ServiceId& successor, TimePoint due) {
  for (auto at = by_successor_.lower_bound({successor, {}});
       at != by_successor_.end() && at->first == successor;) {
    const auto id = (at++)->second;
    schedule(id, Kind::removal, due);
  }
}

void WorkQueue::declarations_changed(TimePoint due) {
  while (!successor_of_.empty()) schedule(ServiceId{successor_of_.begin()->first}, Kind::removal, due);
}

}  // namespace consul_sync
