#include "daemon/declarations.h"

namespace consul_sync::daemon {

Result<> Declarations::set(Workload workload, const Environment& environment) {
  auto checks = probes_.checks_to_run(workload, owner_);
  if (!checks) return fail(checks.error());
  const auto id = workload.id;
  return registrar_.set(std::move(workload)).map([&] {
    probes_.set(id, std::move(*checks), environment);
    workloads_.insert(id);
  });
}

void Declarations::remove(const WorkloadId& workload) {
  registrar_.remove(workload);
  probes_.remove(workload);
  workloads_.erase(workload);
}

}  // namespace consul_sync::daemon
