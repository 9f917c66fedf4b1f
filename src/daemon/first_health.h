#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <utility>

#include "base/log.h"
#include "consul_sync/registrar.h"

namespace consul_sync::daemon {

/// Logs each check that is critical from the start, with its output. The registrar reports only changes of
/// health, so a service that never passes would otherwise leave nothing in the log.
class FirstHealthLog {
 public:
  /// How long a new check has to pass before it is looked at, and the time between further looks.
  static constexpr Duration grace = std::chrono::seconds{4};
  /// How long a resync is given to bring the check's output.
  static constexpr Duration resync_time = std::chrono::seconds{1};
  /// A check that has no output after this long is logged without one.
  static constexpr Duration longest_silence = std::chrono::minutes{1};

  FirstHealthLog(Registrar& registrar, Log log) : registrar_(registrar), log_(std::move(log)) {}

  /// Call this when services may have been added or edited.
  void expect_new_checks(TimePoint now) { due_ = std::min(due_, now + grace); }

  /// The registrar has reported a change of this check, which is in the log already.
  void health_changed(const CheckId& check) { checks_[check].reset(); }

  [[nodiscard]] TimePoint next_due() const { return due_; }
  void advance(TimePoint now);

 private:
  /// When a check was first seen, or nothing once it has passed or been logged.
  using WaitingSince = std::optional<TimePoint>;

  void review(const ServiceStatus& service, const CheckState& check, WaitingSince& since,
              TimePoint now) const;

  Registrar& registrar_;
  Log log_;
  std::map<CheckId, WaitingSince> checks_;
  TimePoint due_{TimePoint::max()};
  bool has_resynced_{};
};

}  // namespace consul_sync::daemon
