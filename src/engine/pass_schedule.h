#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>

#include "base/backoff.h"
#include "base/failure_history.h"
#include "consul_sync/registrar.h"

namespace consul_sync {

/// When to list the agent next, and whether it can be reached at all.
class PassSchedule {
 public:
  PassSchedule(const SyncOptions& options, Jitter& jitter);

  /// Asks for a pass: at once after a quiet spell, and otherwise merged with others.
  void hint();
  /// Asks for a pass as soon as the writes that are due have gone out.
  void demand();
  /// Asks for a pass before any further write.
  void list_first();
  /// There is reason to think that a failing agent is well again.
  void retry_now();
  void set_watching(bool watching);

  /// A pass that comes before any write: the first, one under way or after a failure, or the periodic one.
  [[nodiscard]] TimePoint urgent_due() const;
  /// A pass that can wait for the writes: one that was asked for, or that is `needed` at a given time.
  [[nodiscard]] TimePoint asked_due(TimePoint needed) const;

  void begin(TimePoint now);
  /// Returns the failure that this pass has ended, if any.
  std::optional<Error> succeeded(TimePoint now, std::size_t items_listed);
  /// Also gives up a pass that is under way, since its parts might then be of two lives of the agent.
  void failed(TimePoint now, Error error);
  [[nodiscard]] bool is_under_way() const { return under_way_; }

  /// Takes note of how a write went, and says whether a failure is the agent's rather than the service's.
  bool blames_agent(const ServiceId& service, const Error& error);
  void write_succeeded() { unanswered_.clear(); }

  /// Whether there is a list, and nothing since to say that the agent is away.
  [[nodiscard]] bool is_connected() const { return listed_pass_ > 0 && !failures_.last(); }
  /// Whether even a heartbeat is pointless. After any other failure, one may still get through.
  [[nodiscard]] bool is_unreachable() const;
  [[nodiscard]] bool is_watching() const { return watching_; }
  [[nodiscard]] const FailureHistory& failures() const { return failures_; }

  [[nodiscard]] std::uint64_t begun() const { return begun_; }
  /// Whether the present list began after this many passes had.
  [[nodiscard]] bool listed_after(std::uint64_t passes) const { return listed_pass_ > passes; }
  [[nodiscard]] TimePoint listed_at() const { return listed_at_; }

 private:
  enum class Wish { none, hinted, demanded, before_writes };

  void schedule_periodic();

  std::optional<Duration> interval_;
  Duration longest_retry_;
  Jitter& jitter_;

  bool watching_{};
  bool under_way_{};
  Wish wish_{};
  TimePoint periodic_due_{TimePoint::min()};
  TimePoint retry_due_;
  TimePoint quiet_from_{TimePoint::min()};

  std::uint64_t begun_{};
  std::uint64_t listed_pass_{};
  TimePoint begun_at_;
  TimePoint listed_at_;

  FailureHistory failures_;
  std::set<ServiceId> unanswered_;  // Whose writes have gone unanswered since one last succeeded.
};

}  // namespace consul_sync
