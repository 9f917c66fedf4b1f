#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/observed.h"

namespace consul_sync {

/// Implements Nomad's `check_restart`: it notices a check that has failed `limit` times in a row after its
/// grace period. It decides only from new lists, and says when it needs one.
class RestartWatch {
 public:
  struct Restart {
    CheckState check;
    int limit{};
  };

  /// The service is on the agent as declared. The grace period of its new checks begins.
  void track(const Service& service, TimePoint now);
  void forget(const ServiceId& service) { services_.erase(service); }

  /// After an agent restart or a repair, a check is critical until its next probe. That is not a failure.
  void await_probe(const ServiceId& service, TimePoint now);

  /// Returns the checks that have reached their limit. Their grace period begins again, since the task
  /// restarts.
  std::vector<Restart> review(const Observed& listed, TimePoint listed_at);

  /// When a list is next needed. With watches, a change of status triggers a list anyway.
  [[nodiscard]] TimePoint next_due(bool watching) const;

 private:
  struct Tracked {
    CheckRestart policy;
    Duration interval{};
    Duration probe_time{};
    TimePoint grace_until;
    TimePoint reviewed_at{TimePoint::min()};
    std::optional<TimePoint> deadline{};
  };

  static bool restart_is_due(Tracked& tracked, const CheckState* state, TimePoint now);

  std::map<ServiceId, std::map<CheckId, Tracked>> services_;
};

}  // namespace consul_sync
