#pragma once

#include <cstddef>
#include <vector>

#include "engine/list_freshness.h"
#include "engine/request_keys.h"
#include "engine/work.h"

namespace consul_sync {

/// The work that has been handed out and not yet completed. It decides when more may start.
///
/// An agent allows 200 connections for all of localhost, and more connections do not make a healthy agent
/// faster. So work runs one piece at a time, and a further piece starts only when the others are slow.
class InFlight {
 public:
  enum class Kind { list, write, report };

  /// Writes and reports have separate limits, so a heartbeat never waits for a write to end.
  static constexpr std::size_t most_writes = 8;
  static constexpr std::size_t most_reports = 8;

  struct Entry {
    WorkId id{};
    Kind kind{};
    RequestKeys keys;
    TimePoint started_at;
    ListNumber lists_begun{};  ///< How many lists had begun when the work started.
  };

  WorkId add(Kind kind, RequestKeys keys, TimePoint now, ListNumber lists_begun);
  Entry remove(WorkId id);

  [[nodiscard]] std::size_t count(Kind kind) const;
  /// How many pieces of work hold one of these keys.
  [[nodiscard]] std::size_t count_holding(const RequestKeys& keys) const;
  [[nodiscard]] RequestKeys keys_of_writes() const;

  /// When a report that is due at `due` may start, unless some work completes first.
  [[nodiscard]] TimePoint report_may_start_at(TimePoint due) const;
  /// When a list or a write may start, unless some work completes first.
  [[nodiscard]] TimePoint list_or_write_may_start_at() const;

 private:
  std::vector<Entry> entries_;
  TimePoint busy_since_;
  WorkId last_id_{};
};

}  // namespace consul_sync
