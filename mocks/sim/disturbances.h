#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>

#include "base/text.h"
#include "consul_sync/types.h"
#include "model/ids.h"

namespace consul_sync::mocks {

/// A process sends a failed write again within this time.
inline constexpr Duration longest_retry_wait = std::chrono::minutes{1};

/// Remembers the faults that entitle a process to be late. Deadlines apply only when there has been none.
class Disturbances {
 public:
  /// Records something that may delay any service, and that lasts until `end`.
  void add(TimePoint end) { until_ = std::max(until_, end); }

  /// Records a write that is slow or unanswered. It may delay its own service only. If two services' writes
  /// are slow at about the same time, the process may take the agent to be failing, which delays them all.
  void add_slow_write(const ServiceId& service, TimePoint start, TimePoint end) {
    const auto family = family_of(service);
    const auto overlaps = [&](const auto& other) {
      return other.first != family && start < other.second + recovery;
    };
    if (std::ranges::any_of(slow_until_, overlaps)) add(end);
    slow_until_[family] = end;
  }

  /// Whether nothing could delay any service from `start` on, slow writes aside.
  [[nodiscard]] bool none_since(TimePoint start) const { return until_ + recovery <= start; }

  [[nodiscard]] bool any_slow_write_since(TimePoint start) const {
    return std::ranges::any_of(slow_until_, [&](const auto& slow) { return start < slow.second + recovery; });
  }

  /// Whether nothing could delay this service from `start` on.
  [[nodiscard]] bool none_since(TimePoint start, const ServiceId& service) const {
    if (!none_since(start)) return false;
    const auto slow = slow_until_.find(family_of(service));
    return slow == slow_until_.end() || slow->second + recovery <= start;
  }

 private:
  /// The writes of a service, its sidecar and its case twins wait for each other.
  static std::string family_of(const ServiceId& id) {
    return lowercase(parent_of_sidecar(id).value_or(id).str());
  }

  /// A process waits up to 10 seconds before it tries a failing agent again.
  static constexpr Duration recovery = std::chrono::seconds{11};

  TimePoint until_{TimePoint::min()};
  std::map<std::string, TimePoint> slow_until_;  // By family.
};

}  // namespace consul_sync::mocks
