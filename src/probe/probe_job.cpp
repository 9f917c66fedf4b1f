#include "probe/probe_job.h"

namespace consul_sync::probing {

std::vector<ProbeJob> jobs_of(const Registration& declared) {
  const auto& [workload, service] = declared;
  std::vector<ProbeJob> jobs;
  for (const auto& role : service.roles) {
    Check check{.probe = role.probe, .interval = role.interval, .timeout = role.timeout};
    // A standby often redirects to its primary, whose answer would give the standby the primary's role.
    if (auto* http = std::get_if<HttpProbe>(&check.probe)) http->disable_redirects = true;
    jobs.push_back({std::move(check), {service.id, role.name, true}, workload});
  }
  for (const auto* part : with_sidecar(service)) {
    for (const auto& check : part->checks) {
      if (is_probed_locally(check, service)) jobs.push_back({check, {part->id, check.id.str()}, workload});
    }
  }
  return jobs;
}

}  // namespace consul_sync::probing
