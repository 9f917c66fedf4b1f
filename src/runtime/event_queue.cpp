#include "runtime/event_queue.h"

#include <utility>

#include <fmt/format.h>

namespace consul_sync {

void EventQueue::push(Event event) {
  const bool needs_action =
      event.kind == Event::Kind::restart_requested || event.kind == Event::Kind::drained;
  if (waiting_.size() >= (needs_action ? 2 * capacity_ : capacity_)) {
    ++dropped_;
    return;
  }
  waiting_.push_back(std::move(event));
}

std::optional<Event> EventQueue::pop() {
  if (waiting_.empty()) return {};
  auto event = std::move(waiting_.front());
  waiting_.pop_front();
  if (dropped_ > 0 && waiting_.size() < capacity_) {
    waiting_.push_back(
        {.kind = Event::Kind::failed,
         .message = fmt::format("dropped {} events, because their reader or the log is too slow",
                                std::exchange(dropped_, 0))});
  }
  return event;
}

void EventInbox::post(Event event) {
  const std::scoped_lock lock{mutex_};
  queue_.push(std::move(event));
  has_events_.notify();
}

std::vector<Event> EventInbox::take(std::size_t most) {
  const std::scoped_lock lock{mutex_};
  std::vector<Event> events;
  while (events.size() < most && !queue_.empty()) events.push_back(*queue_.pop());
  if (queue_.empty()) has_events_.clear();
  return events;
}

}  // namespace consul_sync
