#pragma once

#include <set>
#include <utility>

#include "consul_sync/registrar.h"
#include "probe/probe_scheduler.h"
#include "source/source_set.h"

namespace consul_sync::daemon {

/// Passes what the sources declare to both the registrar and the probe scheduler, and keeps those two in
/// step.
class Declarations final : public source::Sink {
 public:
  Declarations(Registrar& registrar, probing::ProbeScheduler& probes, Owner owner)
      : registrar_(registrar), probes_(probes), owner_(std::move(owner)) {}

  /// A failure changes nothing.
  Result<> set(Workload workload, const Environment& environment) override;
  void remove(const WorkloadId& workload) override;
  void hold_removals(Duration duration) override { registrar_.hold_removals(duration); }
  void restored() override { registrar_.restored(); }

  [[nodiscard]] const std::set<WorkloadId>& workloads() const { return workloads_; }

 private:
  Registrar& registrar_;
  probing::ProbeScheduler& probes_;
  Owner owner_;
  std::set<WorkloadId> workloads_;
};

}  // namespace consul_sync::daemon
