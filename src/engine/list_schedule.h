#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/backoff.h"
#include "consul_sync/types.h"
#include "plan/observed.h"

namespace consul_sync {

/// When to list the agent next, and which parts of the present list are still to be read.
/// A list has one part for each token, so that heartbeats can go between the parts.
class ListSchedule {
 public:
  /// Without an `interval`, the time between periodic lists depends on whether the watches work.
  ListSchedule(std::optional<Duration> interval, Jitter& jitter) : interval_(interval), jitter_(jitter) {}

  /// How soon a list is wanted.
  enum class Urgency {
    none,
    within_budget,  ///< It may well show nothing new. With many services it waits longer than the others.
    soon,           ///< After a short rest from the last list, so that many such requests share one.
    now,            ///< As soon as the writes that are due have been sent.
    before_writes,
  };
  void request(Urgency urgency) { request_ = std::max(request_, urgency); }
  void set_watching(bool watching);

  /// When a list is due that goes before any write. If the agent is failing, `retry_at` replaces the period.
  [[nodiscard]] TimePoint urgent_due(std::optional<TimePoint> retry_at) const;
  /// When a list is due that can wait for the writes. It was requested, or is `needed_at` that time.
  [[nodiscard]] TimePoint requested_due(TimePoint needed_at) const;

  /// The connection's own token is read first, and then `tokens`.
  void begin(TimePoint now, std::vector<Secret> tokens);
  [[nodiscard]] bool has_next_part() const { return !parts_left_.empty(); }
  Secret take_next_part();
  void finish(TimePoint now, const Observed& listed);
  void abandon();

  [[nodiscard]] bool is_under_way() const { return under_way_; }
  [[nodiscard]] bool is_requested_before_writes() const { return request_ == Urgency::before_writes; }
  [[nodiscard]] bool is_watching() const { return watching_; }
  /// Whether the watches work, and neither they nor anything else has asked for a list since the last one.
  [[nodiscard]] bool watches_are_quiet() const {
    return watching_ && !under_way_ && request_ == Urgency::none;
  }

 private:
  void schedule_periodic();

  std::optional<Duration> interval_;
  Jitter& jitter_;

  bool watching_{};
  bool under_way_{};
  Urgency request_{};
  std::vector<Secret> parts_left_;  // The next part is at the back.
  TimePoint began_at_;
  std::optional<TimePoint> period_began_at_;
  TimePoint periodic_due_{TimePoint::min()};
  TimePoint rested_at_{TimePoint::min()};
  TimePoint within_budget_at_{TimePoint::min()};
};

}  // namespace consul_sync
