#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/posix.h"
#include "consul_sync/registrar.h"

namespace consul_sync {

/// A bounded queue of events. While it is full, events are dropped, and a `failed` event later says how many.
/// The caller must act on a request for a restart and on the end of a drain, so more room is reserved for
/// those.
class EventQueue {
 public:
  /// There is room for two events per service at 10,000 services.
  static constexpr std::size_t default_capacity = 20000;

  explicit EventQueue(std::size_t capacity = default_capacity) : capacity_(capacity) {}

  void push(Event event);
  std::optional<Event> pop();
  [[nodiscard]] bool empty() const { return waiting_.empty(); }

 private:
  std::size_t capacity_;
  std::deque<Event> waiting_;
  std::size_t dropped_{};
};

/// What the events so far add up to.
struct EventTally {
  std::map<Event::Kind, std::uint64_t> counts{};
  bool watching{};

  void add(Event::Kind kind) {
    ++counts[kind];
    if (kind == Event::Kind::watch_failed) watching = false;
    if (kind == Event::Kind::watch_recovered) watching = true;
  }
  [[nodiscard]] std::uint64_t of(Event::Kind kind) const {
    return counts.contains(kind) ? counts.at(kind) : 0;
  }
};

/// Keeps events for a caller that has a loop of its own. Any thread may call it.
class EventInbox {
 public:
  void post(Event event);
  /// It is readable while events wait.
  [[nodiscard]] int descriptor() const { return has_events_.descriptor(); }
  /// Returns up to `most` events.
  std::vector<Event> take(std::size_t most = SIZE_MAX);

 private:
  std::mutex mutex_;
  EventQueue queue_;
  Notifier has_events_;
};

}  // namespace consul_sync
