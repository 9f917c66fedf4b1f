#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "consul_sync/registrar.h"
#include "engine/in_flight.h"
#include "engine/list_freshness.h"
#include "engine/report_queue.h"
#include "engine/role_tracker.h"
#include "engine/service_records.h"
#include "engine/work.h"
#include "plan/context.h"

namespace consul_sync {

/// Decides when each report is sent: the caller's reports on checks, and the renewals of leases. It reads the
/// engine's state, changes only its own, and adds its warnings to the engine's events.
class Reporter {
 public:
  struct EngineState {
    const PlanContext& context;
    const ServiceRecords& records;
    const RoleTracker& roles;
    const InFlight& in_flight;
    const ListFreshness& freshness;
    const TimePoint& now;
  };

  /// `SyncOptions` explains `is_alive`.
  Reporter(EngineState engine, std::function<bool()> is_alive, Jitter& jitter, std::vector<Event>& events);

  void add(TtlReport report) { queue_.add(std::move(report), engine_.now); }
  /// Forgets the report that waits to be sent on this check.
  void withdraw(const CheckId& check) { queue_.drop(check); }
  [[nodiscard]] bool has_report_on(const CheckId& check) const { return queue_.has(check); }

  void advance() { queue_.advance_to(engine_.now); }
  [[nodiscard]] TimePoint next_due() const { return queue_.next_due(); }
  /// Takes the report that is due next. Returns nothing if that one is obsolete, or must wait.
  std::optional<work::Report> take();
  /// Whether a renewal has been withheld for want of a newer list, since the last call.
  bool take_need_of_list() { return std::exchange(needs_list_, false); }
  /// `reachable_since` tells a renewal that was late from one that waited for the target to come back.
  void accepted(const TtlReport& report, TimePoint reachable_since);
  /// Returns how often the report has failed in this way before.
  int failed(const TtlReport& report, const Error& error) {
    return queue_.failed(report, error, engine_.now);
  }

  /// Forgets the caller's reports that wait to be sent on the service's checks.
  void drop_reports_on(const Service& declared);

  void write_started(const Action& action);
  void write_succeeded(const ServiceId& id) { roles_in_doubt_.erase(id); }
  /// Returns the services whose lease has lapsed sooner than its length allows. Each needs a write.
  std::vector<ServiceId> list_ended();
  /// Queues the lease and the waiting reports of those of the service's checks that are registered. They go
  /// on even while an edit of the service is refused. `written_at` is set just after a write.
  void resume(const Service& declared, std::optional<TimePoint> written_at);

  /// Returns the service that a report is about, unless the report is obsolete.
  [[nodiscard]] const Registration* subject_of(const TtlReport& report) const;

 private:
  [[nodiscard]] bool is_being_written(const ServiceId& id) const;
  [[nodiscard]] bool can_be_sent(const TtlReport& report, const ServiceId& subject) const;

  bool may_renew(const TtlReport& lease, const Registration& subject);
  bool program_is_alive();
  std::optional<std::string> objection_of_roles(const Service& subject, const CheckId& lease);
  [[nodiscard]] std::string role_results_of(const ServiceId& id) const;
  void warn_if_late(Duration lease, Duration late_by);

  EngineState engine_;
  std::function<bool()> is_alive_;
  std::vector<Event>& events_;
  ReportQueue queue_;

  /// The roles in each service's writes that may have taken effect, though the cache does not show them.
  std::map<ServiceId, std::set<std::string>> roles_in_doubt_;
  /// How many times in a row its roles have stopped the renewal of each lease.
  std::map<CheckId, int> times_withheld_;
  bool needs_list_{};
  bool program_has_stalled_{};
  std::optional<TimePoint> warned_of_lateness_at_;
  int lateness_repeats_{};
};

}  // namespace consul_sync
