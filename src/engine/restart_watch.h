#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/observed.h"

namespace consul_sync {

/// Nomad's `check_restart`: notices a check that has failed `limit` times in a row, once its grace is over.
/// It judges only from fresh lists, and says when it needs one.
class RestartWatch {
 public:
  struct Verdict {
    CheckState check;
    int limit{};
  };

  /// The service is on the agent as declared. The grace of its new checks begins.
  void track(const Service& service, TimePoint now);
  void forget(const ServiceId& service) { services_.erase(service); }

  /// After an agent restart or a repair a check is critical until it is probed, whatever the task does.
  void await_probe(const ServiceId& service, TimePoint now);

  /// The checks whose time is up. Their grace begins again, as the task is about to.
  std::vector<Verdict> review(const Observed& listed, TimePoint listed_at);

  /// When a list is next needed. With watches, a change of status brings one by itself.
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

  static bool is_up(Tracked& tracked, const CheckState* state, TimePoint now);

  std::map<ServiceId, std::map<CheckId, Tracked>> services_;
};

}  // namespace consul_sync
