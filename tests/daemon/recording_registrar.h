#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "consul_sync/reconciler.h"

namespace consul_sync::testing {

/// Remembers what it is told. It refuses what a real registrar would, by asking one.
class RecordingRegistrar final : public Registrar {
 public:
  struct TtlReport {
    std::string check;
    Health health;
    std::string output;
  };

  static constexpr auto owner = "me";

  Result<> set(Workload workload) override {
    calls.emplace_back("set");
    return real_.set(workload).map([&] { workloads[workload.id] = workload; });
  }
  void remove(const WorkloadId& workload) override {
    calls.emplace_back("remove");
    real_.remove(workload);
    workloads.erase(workload);
  }
  void remove_now(const WorkloadId& workload) override { remove(workload); }
  Result<> begin_drain(const WorkloadId& workload) override { return real_.begin_drain(workload); }
  Result<> restarted(const WorkloadId& workload, const std::string& task) override {
    return real_.restarted(workload, task);
  }
  void restored() override { calls.emplace_back("restored"); }
  void reserve_sources(std::set<std::string> sources) override { reserved = std::move(sources); }
  void hold_removals(Duration /*duration*/) override { calls.emplace_back("hold"); }
  Result<> update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                      std::string output) override {
    return real_.update_ttl(workload, check, health, output).map([&] {
      reports.push_back({check, health, output});
    });
  }

  Result<> update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                       bool succeeded, const std::string& output) override {
    return real_.update_role(workload, service, role, succeeded, output);
  }
  Result<> promote(const WorkloadId& workload) override { return real_.promote(workload); }
  Result<> enable_maintenance(const WorkloadId& workload, std::string reason) override {
    return real_.enable_maintenance(workload, std::move(reason));
  }
  Result<> disable_maintenance(const WorkloadId& workload) override {
    return real_.disable_maintenance(workload);
  }
  void resync() override { real_.resync(); }
  [[nodiscard]] std::vector<ServiceStatus> status() const override { return real_.status(); }
  [[nodiscard]] std::vector<ServiceStatus> status(const WorkloadId& workload) const override {
    return real_.status(workload);
  }
  [[nodiscard]] std::vector<Service> services(const WorkloadId& workload) const override {
    return real_.services(workload);
  }
  [[nodiscard]] std::optional<Error> agent_error() const override { return real_.agent_error(); }

  std::vector<std::string> calls;
  std::set<std::string> reserved;
  std::map<WorkloadId, Workload> workloads;
  std::vector<TtlReport> reports;

 private:
  Reconciler real_{{.owner = owner}};
};

}  // namespace consul_sync::testing
