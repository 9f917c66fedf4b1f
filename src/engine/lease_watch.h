#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "consul_sync/registrar.h"

namespace consul_sync {

/// Decides whether leases may be renewed, and warns when they are not renewed in time.
class LeaseWatch {
 public:
  /// See `SyncOptions` for both.
  LeaseWatch(Duration lease, std::function<bool()> is_alive)
      : lease_(lease), is_alive_(std::move(is_alive)) {}

  struct Permission {
    bool granted{};
    std::optional<Event> warning;  ///< Set for the first refusal in a row.
  };

  /// Asks the program whether it is still making progress.
  Permission may_renew();

  /// A renewal has been confirmed this long after it was due. Returns a warning if the lease may have lapsed
  /// meanwhile, but at most one in the length of a lease.
  std::optional<Event> renewed(Duration late_by, TimePoint now);

 private:
  Duration lease_;
  std::function<bool()> is_alive_;
  bool refusing_{};
  std::optional<TimePoint> warned_at_;
  int repeats_{};
};

}  // namespace consul_sync
