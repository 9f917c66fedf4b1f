#pragma once

#include <deque>

#include "base/due_queue.h"
#include "consul_sync/reconciler.h"
#include "engine/ledger.h"
#include "engine/mirror.h"
#include "engine/pass_schedule.h"
#include "engine/restart_watch.h"
#include "engine/ttl_reports.h"
#include "plan/situation.h"

namespace consul_sync {

/// All that a reconciler knows, and all that its passes, writes and heartbeats share.
struct Books {
  explicit Books(SyncOptions given);
  Books(const Books&) = delete;
  Books& operator=(const Books&) = delete;

  SyncOptions options;
  Ownership ownership;
  Jitter jitter;

  Ledger ledger;
  Mirror mirror;
  Situation situation;  ///< The two above, as the planner sees them.

  PassSchedule passes;
  DueQueue<ServiceId> writes;
  DueQueue<ServiceId> removals;
  TtlReports reports;
  RestartWatch restarts;

  std::deque<Event> outbox;  ///< Raised, and not yet delivered.

  /// Puts the entry in its queue, and takes it out of the other.
  void schedule(const Entry& entry, TimePoint due);

  /// The agent has this service as declared.
  void settle(Entry& entry, Entry::Progress progress, TimePoint now);

  /// Keeps the service's leases beating, and lets its waiting reports go, for those of its checks that are on
  /// the agent. That holds even while an edit of the service is refused.
  void resume_reports(const Entry& entry, TimePoint now, bool just_written);

  /// The entry that a report speaks for, while its check is still declared or its service not yet removed.
  [[nodiscard]] const Entry* subject_of(const TtlReports::Report& report);

  void fail_service(Entry& entry, Error error, Event::Kind kind = Event::Kind::failed);
  void fail_agent(Error error, TimePoint now);

  /// A leaving service is gone, or was never there.
  void forget(const ServiceId& id);
};

}  // namespace consul_sync
