#pragma once

#include <cstddef>
#include <set>

#include "consul_sync/types.h"
#include "target/errors.h"

namespace consul_sync {

/// Decides whether a failed write is the fault of the target as a whole, or concerns that service alone.
class Blame {
 public:
  /// Records the failure, and returns whether it is the target's.
  bool is_target_at_fault(const ServiceId& service, const Error& error) {
    if (!is_unanswered(error)) return error.kind == Error::Kind::unreachable;
    // One unanswered write may be caused by its service, and must not hold up the others.
    constexpr std::size_t services_before_blaming_target = 3;
    return unanswered_.insert(service).second && unanswered_.size() >= services_before_blaming_target;
  }

  void write_succeeded() { unanswered_.clear(); }

  /// How many services have had no answer since a write last succeeded.
  [[nodiscard]] int unanswered() const { return static_cast<int>(unanswered_.size()); }

 private:
  std::set<ServiceId> unanswered_;
};

}  // namespace consul_sync
