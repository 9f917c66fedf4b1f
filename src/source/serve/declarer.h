#pragma once

#include <map>
#include <set>
#include <string>

#include "consul_sync/syncer.h"
#include "source/serve/params.h"
#include "source/serve/settings.h"

namespace consul_sync::source::serve {

/// Turns the parameters of `set` into a workload, and gives that to the syncer.
class Declarer {
 public:
  /// Both must outlive this object.
  Declarer(Syncer& syncer, const Settings& settings) : syncer_(syncer), settings_(settings) {}

  /// Returns the method's result. A failure leaves the workload as it was.
  Result<Json> set(Params& params);
  /// Call this when the syncer has been told to remove the workload.
  void removed(const WorkloadId& workload);
  void restored();

  /// Whether the parent has declared everything, so that the syncer may remove the owner's other services.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

 private:
  using Ports = std::map<std::string, int>;

  Result<input::Loaded> load_services(Params& params) const;
  /// The workload's ID is the allocation's, unless it is given. `picked` gets the ports that were chosen
  /// here.
  Result<input::Loaded> load_job(Params& params, WorkloadId& workload, Ports& picked) const;
  Result<Json> declare(const WorkloadId& workload, input::Loaded loaded);
  void update_completeness();

  Syncer& syncer_;
  const Settings& settings_;
  std::map<WorkloadId, Ports> declared_;
  /// An earlier process may have registered these workloads' services, so no leftover is removed meanwhile.
  std::set<WorkloadId> only_refused_;
  bool was_restored_{};
  bool is_complete_{};
};

}  // namespace consul_sync::source::serve
