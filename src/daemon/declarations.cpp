#include "daemon/declarations.h"

#include <vector>

namespace consul_sync::daemon {

Result<> Declarations::set(Workload workload, const Environment& environment) {
  auto checks = run_scripts_ ? local_scripts(workload, owner_) : std::vector<Check>{};
  if (!checks) return fail(checks.error());
  const auto id = workload.id;
  return registrar_.set(std::move(workload)).map([&] {
    scripts_.set(id, std::move(*checks), environment);
    workloads_.insert(id);
  });
}

void Declarations::remove(const WorkloadId& workload) {
  registrar_.remove(workload);
  scripts_.remove(workload);
  workloads_.erase(workload);
}

}  // namespace consul_sync::daemon
