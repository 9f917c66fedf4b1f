#pragma once

#include <functional>
#include <optional>
#include <set>

#include "base/due_queue.h"
#include "plan/observed.h"

namespace consul_sync {

/// Remembers the services and checks that the agent has lost, so that a repair can put their health and their
/// maintenance mode back.
class LostServices {
 public:
  using Filter = std::function<bool(const Service&)>;

  [[nodiscard]] const Observed& all() const { return lost_; }

  /// Compares two successive lists, and remembers what is gone from the services that `worth_keeping`
  /// selects. The health of those checks is kept until `health_expires_at`. Checks in `unseen` are
  /// remembered as critical, because no list has shown their status.
  void compare(const Observed& before, const Observed& after, const Filter& worth_keeping,
               const std::set<CheckId>& unseen, TimePoint health_expires_at);

  /// Replaces health that was seen too long ago by critical.
  void expire_health(TimePoint now);

  /// Replaces the maintenance check that is remembered for a lost service, or drops it.
  void set_maintenance(const ServiceId& id, std::optional<CheckState> check);

  /// If the service is lost, it counts as lost at this address and port too.
  void may_have_moved(const Service& sent) { lost_.add_endpoint(sent); }

  void add(const Service& service) { lost_.put(service); }
  void forget(const ServiceId& id);

 private:
  /// Returns whether the service or any of its checks is gone.
  bool remember_checks(const ServiceId& id, const Observed& before, const Observed& after,
                       const std::set<CheckId>& unseen);

  Observed lost_;
  DueQueue<ServiceId> health_expiries_;
};

}  // namespace consul_sync
