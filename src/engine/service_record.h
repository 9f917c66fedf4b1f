#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/failure_history.h"
#include "engine/list_freshness.h"
#include "model/registration.h"
#include "plan/next_step.h"

namespace consul_sync {

/// A request to begin maintenance mode, with its reason, or to end it, without one.
struct MaintenanceChange {
  std::optional<std::string> reason;
  bool operator==(const MaintenanceChange&) const = default;
};

/// How far one service has got. Only the named transitions change it. `docs/architecture.md` has the diagram.
class ServiceRecord {
 public:
  enum class State {
    pending,    ///< Its declaration has not reached the agent yet.
    written,    ///< The agent has accepted it, and no list has shown it yet.
    confirmed,  ///< A list has shown it as declared.
    drifted,    ///< The agent has lost or changed it since, so it is to be written again.
    leaving,    ///< It is no longer declared, and is to be removed.
  };

  /// Rises with each change of what is wanted, so that the reply to an older write cannot finish a newer one.
  using Revision = std::uint64_t;

  // What the caller has asked for.
  void declared(const Service& service, ListNumber lists_begun, bool only_requests_changed);
  void dropped(Registration last_declared, ListNumber lists_begun, TimePoint now);
  /// The service is leaving, and its removal must not be held back. A second call changes nothing.
  void stopped_serving(bool may_stay_in_maintenance) {
    if (std::exchange(departure_->may_be_held, false))
      departure_->may_stay_in_maintenance = may_stay_in_maintenance;
  }
  void task_restarted(ListNumber lists_begun);
  void token_replaced();
  void roles_changed(ListNumber lists_begun);
  void maintenance_requested(MaintenanceChange change, ListNumber lists_begun);

  // What has happened on the agent.
  void written();
  void confirmed();
  void drifted(bool may_have_been_reaped) {
    state_ = State::drifted;
    may_have_been_reaped_ = may_have_been_reaped;
  }
  void maintenance_mode_noticed() { state_ = State::pending; }
  /// If the rival is a case twin, its end takes this service out of the catalog too.
  void found_in_conflict() {
    state_ = State::pending;
    force_ = true;
  }
  void maintenance_changed();
  void failed(Error error) { failures_.add(std::move(error)); }
  /// An update may have been applied in part, which a list cannot always show.
  void update_in_doubt() { force_ = true; }
  /// The declaration has reached the agent, though not as a whole, so the next write is not its first.
  void partly_written() { declaration_was_written_ = true; }
  /// No list can show any more whether an update that is in doubt took effect.
  void lost() { declaration_was_written_ |= force_; }
  /// Another service's removal may have taken this one out of the catalog.
  void needs_rewrite();
  /// The service is leaving for a second time, because its removal may not have reached the catalog.
  void removal_in_doubt() { departure_->was_removed = true; }
  /// A sidecar is registered in one request with its parent.
  void was_registered_with(const ServiceRecord& parent) { registered_with_ = parent.registered_with_; }

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool is_leaving() const { return state_ == State::leaving; }
  [[nodiscard]] bool is_written() const { return state_ == State::written || state_ == State::confirmed; }
  [[nodiscard]] bool is_synced() const { return is_written() && !maintenance_; }
  [[nodiscard]] bool was_ever_confirmed() const { return ever_confirmed_; }
  /// Whether the service had been critical for long enough to be reaped, when it last drifted.
  [[nodiscard]] bool may_have_been_reaped() const { return may_have_been_reaped_; }
  [[nodiscard]] bool has_stopped() const { return departure_ && departure_->may_stay_in_maintenance; }
  /// Whether the agent may still hold the health of a task that has since been started again.
  [[nodiscard]] bool has_restarted() const { return has_restarted_; }
  [[nodiscard]] Revision revision() const { return revision_; }
  /// How many lists had begun at the last change. Only a list that began afterwards is fresh for this
  /// service.
  [[nodiscard]] ListNumber lists_at_change() const { return lists_at_change_; }
  [[nodiscard]] const std::optional<MaintenanceChange>& maintenance() const { return maintenance_; }
  [[nodiscard]] const FailureHistory& failures() const { return failures_; }

  // These three are valid while the service is leaving.
  [[nodiscard]] const Registration& last_declared() const { return departure_->last_declared; }
  [[nodiscard]] TimePoint leaving_since() const { return departure_->since; }
  [[nodiscard]] bool may_be_held() const { return departure_->may_be_held; }

  /// Returns what `next_step` needs to know. `has_token` says whether the service is written with an ACL
  /// token.
  [[nodiscard]] ServiceHistory history(bool has_token) const;

 private:
  struct Departure {
    Registration last_declared;
    TimePoint since;
    bool may_be_held{true};
    bool may_stay_in_maintenance{};
    bool was_removed{};
  };

  void start_again(State state);
  void synced_as(State state);

  State state_{};
  RegisteredWith registered_with_{};
  bool force_{};
  bool has_restarted_{};
  bool only_requests_changed_{};
  bool declaration_was_written_{};
  bool ever_confirmed_{};
  bool may_have_been_reaped_{};
  Revision revision_{};
  ListNumber lists_at_change_{};
  std::optional<MaintenanceChange> maintenance_;
  FailureHistory failures_;
  Boxed<Departure> departure_;
};

}  // namespace consul_sync
