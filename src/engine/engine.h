#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/registrar.h"
#include "engine/desired_state.h"
#include "engine/flap_detector.h"
#include "engine/in_flight.h"
#include "engine/list_freshness.h"
#include "engine/list_schedule.h"
#include "engine/reap_watch.h"
#include "engine/recent_removals.h"
#include "engine/reporter.h"
#include "engine/restart_watch.h"
#include "engine/role_tracker.h"
#include "engine/second_opinion.h"
#include "engine/service_records.h"
#include "engine/takeover_guard.h"
#include "engine/target_health.h"
#include "engine/work.h"
#include "engine/work_queue.h"
#include "plan/target_cache.h"

namespace consul_sync {

/// The state machine that keeps a target equal to what is declared. It has no thread, clock or connection.
/// Declarations and the time go in. Work and events come out, and the caller performs the work.
///
/// Each member below owns one piece of state, and only the engine changes them. Its functions are in one file
/// for each kind of input: declarations, lists, writes, reports and the election.
class Engine final : public Registrar {
 public:
  /// The engine does not use the options' logger and event callback. See `take_events`.
  explicit Engine(const SyncOptions& options, Traits traits = {});

  /// Returns work that may start now. Call it again while work is in flight: it returns more when that is
  /// slow.
  [[nodiscard]] std::optional<Work> next_work(TimePoint now);
  /// Returns that work with further writes or reports that are due, up to `most` pieces in all.
  [[nodiscard]] std::vector<Work> next_batch(TimePoint now, std::size_t most);
  /// Hands back the result of work from `next_work`. Pieces of work may complete in any order, each once.
  void complete(const Work& work, WorkResult result, TimePoint now);
  /// When to call `next_work` again, unless work completes or something is declared before then.
  [[nodiscard]] TimePoint next_due() const;
  /// Returns the events since the last call.
  [[nodiscard]] std::vector<Event> take_events();
  /// Warns, once, of our undeclared services if `restored` has not been called.
  void remind_of_restored();
  [[nodiscard]] const DesiredState& desired() const { return desired_; }
  /// Whether a list has begun and some of its parts are still to be read.
  [[nodiscard]] bool is_listing() const { return lists_.is_under_way(); }

  /// Gives the session with which this process is the target's writer, or nothing while it is not. A standby
  /// goes on listing and sends nothing else. With each new session, it lists before it writes.
  void set_writer(const std::optional<std::string>& session, WriterStatus status = {});
  /// Returns that status, with the disputes. It is unset if the target elects no writer.
  [[nodiscard]] std::optional<WriterStatus> writer() const;
  // `TargetListener` documents these two.
  WriterNote note_as_writer(const StandbyReport& standby, TimePoint now);
  StandbyNote note_as_standby(const std::optional<WriterNote>& writer, TimePoint now);
  /// False while the service's checks are someone else's to probe.
  [[nodiscard]] bool takes_results_for(const ServiceId& id) const;

  /// Call this when the connection has a new token. The agent syncs each service to the catalog with the
  /// token that registered it, so every service is written again.
  void token_changed();
  // `TargetListener` documents these three. While the watches work, the target is listed less often.
  void watch_fired() { lists_.request(Urgency::within_budget); }
  void set_watching(const Result<>& watching);
  [[nodiscard]] NodeName node() const;

  // `Registrar` and `Reconciler` document these.
  Result<> set(Workload workload) override;
  void remove(const WorkloadId& workload) override;
  void remove_now(const WorkloadId& workload) override;
  Result<> begin_drain(const WorkloadId& workload) override;
  Result<> restarted(const WorkloadId& workload, const std::string& task) override;
  void restored() override;
  void reserve_sources(std::set<std::string> sources) override;
  void hold_removals(Duration duration) override;
  Result<> promote(const WorkloadId& workload) override;
  Result<> update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                      std::string output) override;
  Result<> update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                       bool succeeded, const std::string& output) override;
  Result<> enable_maintenance(const WorkloadId& workload, std::string reason) override;
  Result<> disable_maintenance(const WorkloadId& workload) override;
  void resync() override;
  [[nodiscard]] std::vector<ServiceStatus> status() const override;
  [[nodiscard]] std::vector<ServiceStatus> status(const WorkloadId& workload) const override;
  [[nodiscard]] std::vector<Service> services(const WorkloadId& workload) const override;
  [[nodiscard]] std::optional<Error> agent_error() const override;
  [[nodiscard]] Result<> synced(const WorkloadId& workload) const;

 private:
  using Urgency = ListSchedule::Urgency;

  // engine.cpp chooses among the kinds of work.
  void advance_to(TimePoint now);
  std::optional<Work> next_list_or_write();
  Work hand_out(InFlight::Kind kind, work::Request request, RequestKeys keys);
  [[nodiscard]] bool target_is_usable() const;
  [[nodiscard]] const Registration& subject_of(const ServiceId& id) const;
  [[nodiscard]] Step step_of(const ServiceId& id) const;
  void schedule(const ServiceId& id, TimePoint due);
  void target_failed(Error error);

  // engine_declarations.cpp
  void apply_changes(DesiredState::Changes changes, bool was_complete);
  Result<> change_maintenance(const WorkloadId& workload, const MaintenanceChange& change);

  // engine_lists.cpp
  [[nodiscard]] TimePoint requested_list_due() const;
  Work start_list_part();
  void complete_list_part(WorkResult result);
  void finish_list();
  Observed replace_cached_list();
  void target_recovered(const Error& ended);
  void review(const Registration& declared, ServiceRecord& record, const Observed& before);
  void report_health_changes(const Registration& declared, const Observed& before);
  void collect_leftovers(TimePoint due);
  void repeat_removals(TimePoint due);
  void schedule_unless_flapping(const ServiceId& id, TimePoint due);

  // engine_writes.cpp
  [[nodiscard]] bool may_write() const;
  std::optional<Work> next_write();
  std::optional<Work> start_step(const ServiceId& id, TimePoint due);
  std::optional<Work> start_maintenance_change(const ServiceId& id);
  std::optional<Work> start_action(const ServiceId& id, Action action, RequestKeys keys);
  bool is_ready(const ServiceId& id, const RequestKeys& keys, std::optional<TimePoint> fresh_since);
  void complete_write(const work::Write& write, const WorkResult& result, const InFlight::Entry& flight);
  void allow_for_partial_write(const Action& action, const Error& error, bool still_wanted);
  void complete_maintenance_change(const work::SetMaintenance& sent, const WorkResult& result,
                                   const InFlight::Entry& flight);
  void mark_synced(const ServiceId& id, std::optional<TimePoint> written_at);
  void rewrite_affected_by_removal(const ServiceId& removed);
  void write_failed(const ServiceId& id, const Error& error, bool still_wanted, const RequestKeys& keys);
  void service_failed(const ServiceId& id, const Error& error);
  void forget(const ServiceId& id);

  // engine_reports.cpp
  [[nodiscard]] Result<DeclaredCheck> find_check(const WorkloadId& workload,
                                                 const std::string& name_or_id) const;
  void apply_role_results();
  void write_roles(const ServiceId& id);
  [[nodiscard]] TimePoint report_due() const;
  std::optional<Work> next_report();
  std::optional<Work> start_report();
  void complete_report(const TtlReport& report, const WorkResult& result);
  void report_failed(const TtlReport& report, const Error& error);

  // engine_election.cpp
  void queue_report(const SecondOpinion::Verdict& verdict);
  void announce_disputes();
  void review_as_standby();
  bool is_held_back(const ServiceId& id, const Action& action);

  // engine_status.cpp
  [[nodiscard]] ServiceStatus status_of(const ServiceId& id) const;
  [[nodiscard]] const std::optional<Error>& obstacle_of(const ServiceRecord& record) const;

  const Traits traits_;
  const std::string instance_;
  Jitter jitter_;
  Ownership ownership_;

  DesiredState desired_;
  ServiceRecords records_;
  TargetCache cache_;
  const PlanContext context_;  // It refers to `desired_`, `cache_` and `ownership_`.
  ListFreshness freshness_;
  ListSchedule lists_;
  WorkQueue queue_;
  InFlight in_flight_;
  TargetHealth target_health_;
  RoleTracker roles_;
  RestartWatch restarts_;
  ReapWatch reaps_;
  FlapDetector flaps_;
  RecentRemovals removals_;
  FailureHistory watch_failures_;
  std::vector<Event> events_;
  std::set<WorkloadId> draining_;  // Each is owed a `drained` event.
  std::optional<TimePoint> restored_due_at_;
  bool has_reminded_of_restored_{};

  TimePoint now_;  // The last time given. What is declared afterwards is due from this time.
  Reporter reporter_;
  enum class Duty { writer, standby, taking_over };
  Duty duty_{traits_.elects_writer ? Duty::standby : Duty::writer};
  std::optional<std::string> writer_session_;
  WriterStatus writer_;
  SecondOpinion opinion_{[this](const ServiceId& service, const CheckId& check) {
    return desired_.find_check(service, check) && takes_results_for(service);
  }};
  TakeoverGuard takeover_{context_};
  bool has_token_{};
  int reports_in_a_row_{};
};

}  // namespace consul_sync
