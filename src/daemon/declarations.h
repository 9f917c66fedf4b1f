#pragma once

#include <set>
#include <utility>

#include "consul_sync/registrar.h"
#include "daemon/script_checks.h"

namespace consul_sync::daemon {

/// What this process has declared. Keeps the registrar's workloads and the running scripts in step.
class Declarations {
 public:
  Declarations(Registrar& registrar, Owner owner, bool run_scripts)
      : registrar_(registrar), owner_(std::move(owner)), run_scripts_(run_scripts), scripts_(registrar) {}

  /// `environment` is for the workload's scripts. A failure changes nothing.
  Result<> set(Workload workload, const Environment& environment);
  void remove(const WorkloadId& workload);

  [[nodiscard]] const std::set<WorkloadId>& workloads() const { return workloads_; }
  Registrar& registrar() { return registrar_; }
  ScriptChecks& scripts() { return scripts_; }

 private:
  Registrar& registrar_;
  Owner owner_;
  bool run_scripts_;
  ScriptChecks scripts_;
  std::set<WorkloadId> workloads_;
};

}  // namespace consul_sync::daemon
