#pragma once

#include <optional>
#include <set>

#include "engine/books.h"
#include "target/agent/execute.h"

namespace consul_sync {

/// Registers, updates and removes services, one at a time, each from the picture of the agent at that moment.
class Writes {
 public:
  explicit Writes(Books& books) : books_(books) {}

  /// Registrations come before removals.
  std::optional<Reconciler::Request> next(TimePoint now);
  [[nodiscard]] TimePoint next_due() const;

  /// The hold begins when the time is next known.
  void hold_removals(Duration duration) { new_hold_ = duration; }
  void tick(TimePoint now);

  /// Something was declared, so a removal that waits for a successor may have none any more.
  void reconsider_removals();

 private:
  void reconsider(const ServiceId& id);
  std::optional<Reconciler::Request> write(Entry& entry, TimePoint due, TimePoint now);
  std::optional<Reconciler::Request> remove(Entry& entry, TimePoint due);
  [[nodiscard]] std::optional<Action> removal_of(const Entry& entry) const;
  Reconciler::Request set_maintenance(const Entry& entry);
  Reconciler::Request perform(const Entry& entry, Action action);

  /// Whether the list is new enough to act on. If not, a pass is asked for, which takes the entry up again.
  bool has_list_for(const Entry& entry, bool must_be_fresh, TimePoint due);
  [[nodiscard]] bool needs_fresh_list(const Action& action) const;
  [[nodiscard]] const Entry* unregistered_successor_of(const Service& leaving) const;

  void written(Entry& entry, const Action& action, bool still_wanted, TimePoint now);
  void removed(Entry& entry, const Service& registered, Outcome outcome, bool still_wanted, TimePoint now);
  void rewrite_harmed_by(const ServiceId& removed_id, TimePoint now);
  void failed(Entry& entry, const Error& error, bool still_wanted, TimePoint now);

  Books& books_;
  std::set<ServiceId> awaiting_successors_;
  std::optional<Duration> new_hold_;
  TimePoint held_until_{TimePoint::min()};
};

}  // namespace consul_sync
