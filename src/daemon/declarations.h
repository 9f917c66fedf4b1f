#pragma once

#include <map>
#include <set>
#include <utility>

#include "consul_sync/registrar.h"
#include "daemon/first_health.h"
#include "probe/probe_scheduler.h"
#include "source/source_set.h"

namespace consul_sync::daemon {

/// Fails for a workload that this process cannot keep in sync with the settings that it was given.
using Admit = std::function<Result<>(const Workload&)>;
inline Result<> admit_all(const Workload& /*workload*/) { return {}; }

/// Passes what the sources declare to the registrar, the scheduler of scripts and the log of first health,
/// and keeps those in step.
class Declarations final : public source::Sink {
 public:
  Declarations(Registrar& registrar, probing::ProbeScheduler& scripts, FirstHealthLog& first_health,
               Admit admit = admit_all)
      : registrar_(registrar), scripts_(scripts), first_health_(first_health), admit_(std::move(admit)) {}

  /// A failure changes nothing.
  Result<> set(Workload workload, const Environment& environment) override;
  void remove(const WorkloadId& workload) override;
  void remove_now(const WorkloadId& workload) override;
  void report(CheckReport report) override;
  void hold_removals(Duration duration) override { registrar_.hold_removals(duration); }
  void restored() override { registrar_.restored(); }
  void reserve_sources(std::set<std::string> sources) override {
    registrar_.reserve_sources(std::move(sources));
  }

  /// Sends the workload's latest report again, if that is recent. The agent may have lost it with the
  /// service.
  void repeat_report(const WorkloadId& workload);

  [[nodiscard]] const std::set<WorkloadId>& workloads() const { return workloads_; }

 private:
  struct SentReport {
    CheckReport report;
    TimePoint received_at;
  };

  void send(const CheckReport& report);

  Registrar& registrar_;
  probing::ProbeScheduler& scripts_;
  FirstHealthLog& first_health_;
  Admit admit_;
  std::set<WorkloadId> workloads_;
  std::map<WorkloadId, SentReport> reports_;
};

}  // namespace consul_sync::daemon
