#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/due_queue.h"

namespace consul_sync {

/// The services whose next step is due, and those whose step waits for something other than a list.
/// A service is in the queue at most once. Writes are taken before removals.
class WorkQueue {
 public:
  using Item = DueQueue<ServiceId>::Item;
  enum class Kind { write, removal };

  /// See `SyncOptions::longest_removal_hold`.
  explicit WorkQueue(std::optional<Duration> longest_hold) : longest_hold_(longest_hold) {}

  void schedule(const ServiceId& id, Kind kind, TimePoint due);
  void erase(const ServiceId& id);
  /// Whether the service will be taken again without help. One that waits for a successor will not.
  [[nodiscard]] bool contains(const ServiceId& id) const;

  std::optional<Item> take(TimePoint now);
  [[nodiscard]] TimePoint next_due() const;

  /// The hold begins at the next call of `advance_to`, when the time is known.
  void hold_removals(Duration duration) { new_hold_ = duration; }
  [[nodiscard]] bool has_new_hold() const { return new_hold_.has_value(); }
  void advance_to(TimePoint now);
  /// If removals are held, puts this one aside until the hold ends, and returns true.
  bool delay_if_held(const ServiceId& id, TimePoint leaving_since, TimePoint now);

  /// Puts the service aside because a request in flight shares a key with its step.
  void await_requests(const ServiceId& id, Kind kind) { awaiting_requests_.emplace(id, kind); }
  /// Ends those waits, because a request has finished or the steps may have changed.
  void stop_awaiting_requests(TimePoint now);

  /// Puts a removal aside until `successor` is registered, or until any declaration changes.
  void await_successor(const ServiceId& id, const ServiceId& successor);
  void successor_registered(const ServiceId& successor, TimePoint due);
  void declarations_changed(TimePoint due);

 private:
  std::optional<Duration> longest_hold_;
  std::optional<Duration> new_hold_;
  TimePoint held_until_{TimePoint::min()};

  DueQueue<ServiceId> writes_;
  DueQueue<ServiceId> removals_;
  DueQueue<ServiceId> held_;  // Each is due when it has been held for the longest time allowed.
  std::map<ServiceId, Kind> awaiting_requests_;
  std::map<ServiceId, ServiceId> successor_of_;
  std::set<std::pair<ServiceId, ServiceId>> by_successor_;
};

}  // namespace consul_sync
