#pragma once

#include <map>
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
  void remove_now(const WorkloadId& workload) override;
  void report(CheckReport report) override;
  void hold_removals(Duration duration) override { registrar_.hold_removals(duration); }
  void restored() override { registrar_.restored(); }

  /// Sends the workload's latest report again, if that is recent. The agent may have lost it with the
  /// service.
  void repeat_report(const WorkloadId& workload);

  /// Returns whether any workload has been declared or edited since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

  [[nodiscard]] const std::set<WorkloadId>& workloads() const { return workloads_; }

 private:
  struct SentReport {
    CheckReport report;
    TimePoint received_at;
  };

  void send(const CheckReport& report);

  Registrar& registrar_;
  probing::ProbeScheduler& probes_;
  Owner owner_;
  std::set<WorkloadId> workloads_;
  std::map<WorkloadId, SentReport> reports_;
  bool has_news_{};
};

}  // namespace consul_sync::daemon
