#include "probe/probe_job.h"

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

}  // namespace

void add_jobs(const Service& resolved, std::vector<ProbeJob>& jobs) {
  for (const auto& role : resolved.roles) jobs.push_back(job_of(role, resolved.id));
  for (const auto* part : with_sidecar(resolved)) {
    for (const auto& check : part->checks) {
      if (is_probed_locally(check, resolved)) jobs.push_back({.check = check, .check_of = part->id});
    }
  }
}

}  // namespace consul_sync::probing
