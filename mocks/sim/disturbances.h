#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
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

  void check_id_used(const std::string& check, const ServiceId& service) {
    users_of_check_[check].insert(family_of(service));
  }

  /// Whether a service that has shared a check's ID with this one has had a slow write since `start`.
  [[nodiscard]] bool shared_check_was_busy_since(TimePoint start, const ServiceId& service) const {
    const auto family = family_of(service);
    return std::ranges::any_of(users_of_check_, [&](const auto& check) {
      return check.second.contains(family) && std::ranges::any_of(check.second, [&](const std::string& user) {
               return was_slow_since(start, user);
             });
    });
  }

  /// Whether nothing could delay this service from `start` on.
  [[nodiscard]] bool none_since(TimePoint start, const ServiceId& service) const {
    return none_since(start) && !was_slow_since(start, family_of(service));
  }

 private:
  [[nodiscard]] bool was_slow_since(TimePoint start, const std::string& family) const {
    const auto slow = slow_until_.find(family);
    return slow != slow_until_.end() && start < slow->second + recovery;
  }

  /// The writes of a service, its sidecar and its case twins wait for each other.
  static std::string family_of(const ServiceId& id) {
    return lowercase(parent_of_sidecar(id).value_or(id).str());
  }

  /// A process waits up to 10 seconds before it tries a failing agent again.
  static constexpr Duration recovery = std::chrono::seconds{11};

  TimePoint until_{TimePoint::min()};
  std::map<std::string, TimePoint> slow_until_;  // By family.
  std::map<std::string, std::set<std::string>> users_of_check_;
};

}  // namespace consul_sync::mocks
