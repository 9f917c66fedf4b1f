#pragma once

#include <map>
#include <set>
#include <utility>

#include "consul_sync/registrar.h"
#include "daemon/first_health.h"
#include "source/source_set.h"

namespace consul_sync::daemon {

/// Passes what the sources declare to the registrar and the log of first health, and keeps those in step.
class Declarations final : public source::Sink {
 public:
  /// Stands for `Registrar::set`, and also takes the variables for the workload's scripts.
  using Set = std::function<Result<>(Workload, const Environment&)>;

  Declarations(Registrar& registrar, Set set, FirstHealthLog& first_health)
      : registrar_(registrar), set_(std::move(set)), first_health_(first_health) {}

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
  Set set_;
  FirstHealthLog& first_health_;
  std::set<WorkloadId> workloads_;
  std::map<WorkloadId, SentReport> reports_;
};

}  // namespace consul_sync::daemon
