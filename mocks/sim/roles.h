#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "agent/local_state.h"
#include "sim/violation.h"

namespace consul_sync::mocks {

/// Every role is probed this often, with a timeout of the same length.
inline constexpr Duration role_interval = std::chrono::seconds{5};
/// A role's result is overdue this long after the one before.
inline constexpr Duration role_result_lifetime = 2 * role_interval + std::chrono::seconds{2};

/// A role is known by its one tag, which has this prefix.
inline constexpr std::string_view role_tag_prefix = "role-";
inline std::string tag_of_role(const std::string& role) { return std::string{role_tag_prefix} + role; }
inline bool is_role_tag(const std::string& tag) { return tag.starts_with(role_tag_prefix); }

/// One role of one service, given by its tag.
using RoleKey = std::pair<ServiceId, std::string>;

/// The results that one process has had from the probe of one role.
class RoleResults {
 public:
  void add(bool succeeded, int successes_needed, LogicalTime event, TimePoint now);
  /// The process has registered the role, in a request that it decided on at that time.
  void granted(LogicalTime decided) { last_granted_ = decided; }

  [[nodiscard]] bool last_succeeded() const { return successes_in_a_row_ > 0; }
  [[nodiscard]] TimePoint last_at() const { return last_at_; }
  /// Since when every result has been the same as the last.
  [[nodiscard]] TimePoint unchanged_since() const { return unchanged_since_; }
  /// Whether the probe had succeeded often enough in a row at that time.
  [[nodiscard]] bool was_earned(LogicalTime at) const;
  /// Whether a result has been a failure, or overdue, since the process last registered the role.
  [[nodiscard]] bool lapsed_since_grant() const { return last_lapse_ > last_granted_; }

 private:
  int successes_in_a_row_{};
  TimePoint last_at_{};
  TimePoint unchanged_since_{TimePoint::max()};
  LogicalTime last_lapse_{};
  LogicalTime last_granted_{};
  std::vector<LogicalTime> turns_;  // The role was earned at the first, lost at the second, and so on.
};

/// Judges the bound of docs/roles.md: however a process fails, a role gets no traffic for long after the last
/// success of its probe.
class RoleBound {
 public:
  /// The bound counts from `at`, if that is later than before.
  void supported(const RoleKey& role, TimePoint at);
  /// A request about the service spent this long on its way, and no program can call a request back.
  void request_was_delayed(const ServiceId& id, Duration delay, TimePoint now);
  void registered(const ServiceId& id, Duration lease);
  /// An agent that restarts starts each TTL again.
  void agent_restarted(TimePoint now);
  void operator_dropped_check_of(const ServiceId& id) { checks_dropped_.insert(id); }

  void time_passed(const LocalState& local, TimePoint now);
  /// Throws `Violation`.
  void judge(const LocalState& local, TimePoint now);

 private:
  std::map<RoleKey, TimePoint> supported_at_;
  std::map<ServiceId, Duration> longest_lease_;
  std::set<ServiceId> checks_dropped_;
};

}  // namespace consul_sync::mocks
