#pragma once

#include <map>
#include <set>
#include <utility>

#include "base/due_queue.h"
#include "base/log.h"
#include "consul_sync/registrar.h"

namespace consul_sync::daemon {

/// Logs each check that is critical from the start, with its output. The registrar reports only changes of
/// health, so a service that never passes would otherwise leave nothing in the log.
///
/// The agent does not announce a check's first output. So when a check should have run, this asks for a
/// resync, and reads the result a moment later. A service that passes in time costs no request.
class FirstHealthLog {
 public:
  /// How long a workload's checks may take to give their first results.
  struct Waits {
    Duration shortest{Duration::max()};
    Duration longest{};
  };
  static Waits waits_of(const Workload& workload);

  FirstHealthLog(Registrar& registrar, Log log) : registrar_(registrar), log_(std::move(log)) {}

  void declared(const WorkloadId& workload, Waits waits, TimePoint now);
  void forget(const WorkloadId& workload);
  /// The registrar has reported a change of this check, which is in the log already.
  void health_changed(const WorkloadId& workload, const CheckId& check);

  [[nodiscard]] TimePoint next_due() const { return looks_.next(); }
  void advance(TimePoint now);

 private:
  struct Watched {
    std::set<CheckId> settled;  ///< The checks that have passed or been logged.
    Duration pause{};  ///< It doubles with each look, so a check that stays silent costs few resyncs.
    TimePoint silence_ends_at;  ///< From then on, a check is logged even if it has no output.
    bool has_resynced{};
  };

  void look_at(const WorkloadId& workload, TimePoint now);
  void log_failure(const ServiceStatus& service, const CheckState& check) const;

  Registrar& registrar_;
  Log log_;
  std::map<WorkloadId, Watched> watched_;
  DueQueue<WorkloadId> looks_;
};

}  // namespace consul_sync::daemon
