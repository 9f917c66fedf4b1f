#pragma once

#include <vector>

#include "engine/books.h"
#include "engine/contests.h"

namespace consul_sync {

/// Lists the agent, and finds from the list what needs doing.
class Passes {
 public:
  explicit Passes(Books& books) : books_(books) {}

  Reconciler::Request begin(TimePoint now);
  /// The next part of the pass that is under way. Each token's lists are a request of their own, so that
  /// heartbeats can go between.
  Reconciler::Request resume();

  /// The desired state is whole.
  void restored() { restored_ = true; }
  /// Schedules the removal of our services that nobody has declared, if the desired state is whole.
  void collect_leftovers(TimePoint now);

  void set_watching(const Result<>& watching, TimePoint now);

 private:
  Reconciler::Request read_with(Secret token);
  void complete(TimePoint now);
  void recover(const Error& ended, TimePoint now);
  void survey(Entry& entry, TimePoint now);
  void note_drift(Entry& entry, const Action& repair, TimePoint now);
  void note_health(const Entry& entry, const Observed& before);
  void schedule_unless_contested(Entry& entry, TimePoint now);

  Books& books_;
  std::vector<Secret> tokens_left_;
  Contests contests_;
  bool restored_{};
  FailureHistory watch_failures_;
  TimePoint watched_until_;
};

}  // namespace consul_sync
