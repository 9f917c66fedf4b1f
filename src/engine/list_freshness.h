#pragma once

#include <chrono>
#include <cstdint>
#include <map>

#include "engine/request_keys.h"
#include "model/registration.h"

namespace consul_sync {

/// Counts the lists that have begun.
using ListNumber = std::uint64_t;

/// How far the cached list can be trusted: when it was read, and which writes it cannot account for.
class ListFreshness {
 public:
  /// Health that was last seen longer ago than this is not carried over. In that time a check can have
  /// failed, and Consul can have reaped its service.
  static constexpr Duration health_lifetime = shortest_reap_delay;
  /// While watches run, `watches_are_quiet` must be called at least this often.
  static constexpr std::chrono::seconds watch_confirmation_interval{20};

  void list_began(TimePoint now, RequestKeys being_written);
  void list_finished(TimePoint now);
  void write_failed(const RequestKeys& keys);
  /// Working watches would have reported a change, so the list is still current. That does not hold across a
  /// pause of the process, which shows as a long gap between two calls.
  void watches_are_quiet(TimePoint now);

  [[nodiscard]] ListNumber lists_begun() const { return latest_.number; }
  [[nodiscard]] bool has_list() const { return cached_.number > 0; }
  /// When the cached list began.
  [[nodiscard]] TimePoint listed_at() const { return cached_.began_at; }
  /// When the health in the cached list becomes too old to carry over.
  [[nodiscard]] TimePoint health_expires_at() const {
    return current_until_ + health_lifetime + usual_list_time_;
  }

  /// Whether a step with these keys may be decided from the cache at all.
  [[nodiscard]] bool is_usable(const RequestKeys& keys, TimePoint now) const;
  /// Whether the cached list's number is above `earlier_lists`, it began at or after `due`, and no write to
  /// these keys overlapped it.
  [[nodiscard]] bool is_fresh(const RequestKeys& keys, ListNumber earlier_lists, TimePoint due) const;

  /// Whether any write was in flight while the cached list was read, and whether this service's was.
  [[nodiscard]] bool overlapped_writes() const { return !cached_.being_written.empty(); }
  [[nodiscard]] bool was_being_written(const ServiceId& id) const;
  /// The same, but a write of a case twin does not count.
  [[nodiscard]] bool was_itself_being_written(const ServiceId& id) const;

 private:
  struct List {
    ListNumber number{};
    TimePoint began_at;
    RequestKeys being_written;
  };

  List latest_;  // It may be under way, or may have failed.
  List cached_;
  TimePoint current_until_;
  Duration last_list_time_{};
  Duration usual_list_time_{};
  std::map<RequestKey, ListNumber> failed_writes_;  // Each has the number of lists begun before it failed.
};

}  // namespace consul_sync
