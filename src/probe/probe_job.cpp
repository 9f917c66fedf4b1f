#include "probe/probe_job.h"

#include <algorithm>
#include <utility>

#include "model/registration.h"

namespace consul_sync::probing {
namespace {

ProbeJob job_of(const Role& role, const ServiceId& service) {
  ProbeJob job{{.name = role.name, .probe = role.probe, .interval = role.interval, .timeout = role.timeout},
               service};
  // A standby often redirects to its primary, whose answer would give the standby the primary's role.
  if (auto* http = std::get_if<HttpProbe>(&job.check.probe)) http->disable_redirects = true;
  return job;
}

void add_jobs(const Service& service, std::vector<ProbeJob>& jobs) {
  for (const auto& role : service.roles) jobs.push_back(job_of(role, service.id));
  for (const auto* part : with_sidecar(service)) {
    for (const auto& check : part->checks) {
      if (is_probed_locally(check, service)) jobs.push_back({check});
    }
  }
}

}  // namespace

Result<std::vector<ProbeJob>> jobs_of(const Workload& workload, const Owner& owner) {
  std::vector<ProbeJob> jobs;
  // Resolving the IDs is slow, so it is skipped for a workload with nothing to run.
  for (const auto& service : workload.services) add_jobs(service, jobs);
  if (jobs.empty()) return jobs;

  const auto registrations = resolve(workload, owner);
  if (!registrations) return fail(registrations.error());
  jobs.clear();
  for (const auto& registration : *registrations) add_jobs(registration.service, jobs);
  return jobs;
}

}  // namespace consul_sync::probing
