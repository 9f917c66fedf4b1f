#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "consul_sync/registrar.h"
#include "plan/held_roles.h"

namespace consul_sync {

/// Turns the results of roles' probes into verdicts. What the caller gives it takes effect at the next
/// `advance_to`, when the time is known.
class RoleTracker {
 public:
  struct Change {
    enum class Kind { granted, withdrawn, first_failure, flapping };

    ServiceId service;
    std::string role;
    Kind kind{};
    std::string output;
    Duration delay{};  ///< For `flapping`: how long the next grant waits.
    int repeats{};
  };

  /// A role that is unchanged keeps its state. A new or edited one stays as the agent has it, until its first
  /// result, unless the last result under its name was a failure.
  void declared(const Service& service);
  void forget(const ServiceId& id) { services_.erase(id); }
  /// Failures outlast a role's declaration, because the agent may still hold the role. Call this once the
  /// service is gone.
  void forget_failures(const ServiceId& id) { failing_.erase(id); }
  /// Returns false if the service has no such role.
  bool add_result(const ServiceId& id, const std::string& role, bool succeeded, const std::string& output);

  [[nodiscard]] bool has_news() const { return !news_.empty(); }
  std::vector<Change> advance_to(TimePoint now);

  /// A role whose results have stopped is kept for the length of the lease, which lapses meanwhile.
  [[nodiscard]] RoleVerdicts verdicts(const Service& declared, TimePoint now) const;

  /// Whether a result of one of the service's roles is overdue.
  [[nodiscard]] bool is_stalled(const ServiceId& id, TimePoint now) const;
  /// Whether the role's last probe succeeded, and the role is not to be withdrawn.
  [[nodiscard]] bool supports(const ServiceId& id, const std::string& role) const;

  /// `registered` may be null.
  [[nodiscard]] std::vector<RoleStatus> status(const ServiceId& id, const Service* registered,
                                               TimePoint now) const;

 private:
  struct State {
    Role role;
    /// Unset until there has been a failure, or enough successes.
    std::optional<bool> verdict{};
    std::optional<bool> succeeded{};
    std::string output{};
    int successes_in_a_row{};
    TimePoint overdue_at{TimePoint::max()};
    int recent_withdrawals{};
    TimePoint withdrawn_at{};
    TimePoint no_grant_before{TimePoint::min()};
  };

  /// A result, or else the start of probing.
  struct News {
    ServiceId service;
    std::string role;
    std::optional<bool> succeeded{};
    std::string output{};
  };

  [[nodiscard]] std::span<const State> states_of(const ServiceId& id) const;
  State* find(const ServiceId& id, const std::string& role);
  static void record_success(const ServiceId& id, State& state, TimePoint now, std::vector<Change>& changes);
  static void record_failure(const ServiceId& id, State& state, TimePoint now, std::vector<Change>& changes);

  std::map<ServiceId, std::vector<State>> services_;
  std::map<ServiceId, std::set<std::string>> failing_;  // The last result of each of these was a failure.
  std::vector<News> news_;
};

}  // namespace consul_sync
