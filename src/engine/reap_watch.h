#pragma once

#include <map>

#include "consul_sync/types.h"
#include "plan/observed.h"

namespace consul_sync {

/// Tells whether a service has vanished because Consul reaped it. Consul does that to a service with a check
/// that has been critical for its `deregister_critical_after`, and leaves no sign of it.
class ReapWatch {
 public:
  /// Records what the cache shows of a registered service. Call it after each write, list and report.
  void observe(const Service& declared, const Observed& observed, TimePoint now);
  /// An agent that restarts counts from zero, and may have lost services in another way.
  void forget_all() { safe_at_.clear(); }
  void forget(const ServiceId& id) { safe_at_.erase(id); }

  /// Whether a check of the service has been critical for long enough. `before` is the last list that had it.
  [[nodiscard]] bool explains_loss(const Service& declared, const Observed& before, TimePoint now) const;

 private:
  /// For each service that can be reaped: when it was first seen, or last seen with no such check critical.
  std::map<ServiceId, TimePoint> safe_at_;
};

}  // namespace consul_sync
