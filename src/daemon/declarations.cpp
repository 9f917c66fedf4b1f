#include "daemon/declarations.h"

#include <algorithm>
#include <chrono>
#include <tuple>

#include "model/check_names.h"
#include "model/registration.h"

namespace consul_sync::daemon {
namespace {

bool runs_script(const Service& service) {
  const auto is_script = [](const Role& role) {
    return std::holds_alternative<LocalScriptProbe>(role.probe);
  };
  return has_local_script(service) || std::ranges::any_of(service.roles, is_script);
}

}  // namespace

Result<> Declarations::set(Workload workload, const Environment& environment) {
  if (auto admitted = admit_(workload); !admitted) return admitted;
  const bool has_scripts = std::ranges::any_of(workload.services, runs_script);
  const auto id = workload.id;
  const auto waits = FirstHealthLog::waits_of(workload);
  return registrar_.set(std::move(workload)).map([&] {
    std::vector<probing::ProbeJob> jobs;
    if (has_scripts) {
      for (const auto& service : registrar_.services(id)) probing::add_jobs(service, jobs);
    }
    scripts_.set(id, std::move(jobs), environment);
    workloads_.insert(id);
    first_health_.declared(id, waits, TimePoint::clock::now());
  });
}

void Declarations::remove(const WorkloadId& workload) {
  registrar_.remove(workload);
  scripts_.remove(workload);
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
    for (const auto& check : checks_named(report.check, service))
      std::ignore = registrar_.update_ttl(report.workload, check.str(), report.health, report.output);
  }
}

}  // namespace consul_sync::daemon
