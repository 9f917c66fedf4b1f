#include "daemon/declarations.h"

#include <chrono>
#include <tuple>

namespace consul_sync::daemon {

Result<> Declarations::set(Workload workload, const Environment& environment) {
  auto jobs = admit_(workload).and_then([&] { return probing::jobs_of(workload, owner_); });
  if (!jobs) return fail(jobs.error());
  const auto id = workload.id;
  const auto waits = FirstHealthLog::waits_of(workload);
  return registrar_.set(std::move(workload)).map([&] {
    probes_.set(id, std::move(*jobs), environment);
    workloads_.insert(id);
    first_health_.declared(id, waits, TimePoint::clock::now());
  });
}

void Declarations::remove(const WorkloadId& workload) {
  registrar_.remove(workload);
  probes_.remove(workload);
  first_health_.forget(workload);
  workloads_.erase(workload);
  reports_.erase(workload);
}

void Declarations::remove_now(const WorkloadId& workload) {
  registrar_.remove_now(workload);
  remove(workload);
}

void Declarations::report(CheckReport report) {
  send(report);
  auto& latest = reports_[report.workload];
  latest = {std::move(report), TimePoint::clock::now()};
}

void Declarations::repeat_report(const WorkloadId& workload) {
  // A source that works renews its reports sooner than this.
  constexpr std::chrono::seconds longest_age{90};
  const auto latest = reports_.find(workload);
  if (latest != reports_.end() && TimePoint::clock::now() - latest->second.received_at < longest_age)
    send(latest->second.report);
}

void Declarations::send(const CheckReport& report) {
  // This fails only for a workload that was refused, which has been logged.
  std::ignore = registrar_.update_ttl(report.workload, report.check, report.health, report.output);
}

}  // namespace consul_sync::daemon
