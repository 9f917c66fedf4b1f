#include "daemon/declarations.h"

#include <chrono>
#include <tuple>

#include "model/check_names.h"

namespace consul_sync::daemon {

Result<> Declarations::set(Workload workload, const Environment& environment) {
  const auto id = workload.id;
  const auto waits = FirstHealthLog::waits_of(workload);
  return set_(std::move(workload), environment).map([&] {
    workloads_.insert(id);
    first_health_.declared(id, waits, TimePoint::clock::now());
  });
}

void Declarations::remove(const WorkloadId& workload) {
  registrar_.remove(workload);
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
  for (const auto& service : registrar_.services(report.workload)) {
    for (const auto& [part, check] : checks_named(report.check, service))
      std::ignore = registrar_.update_ttl(report.workload, check->id.str(), report.health, report.output);
  }
}

}  // namespace consul_sync::daemon
