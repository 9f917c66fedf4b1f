#pragma once

#include <memory>
#include <optional>

#include "consul_sync/agent.h"
#include "consul_sync/registrar.h"

namespace consul_sync {

/// The reconciliation logic as a state machine. It has no thread, clock or connection: the caller gives it
/// the time and performs its requests, so a test can run hours of it in milliseconds.
class Reconciler final : public Registrar {
 public:
  explicit Reconciler(SyncOptions options);
  ~Reconciler() override;

  Result<> set(Workload workload) override;
  void remove(const WorkloadId& workload) override;
  void remove_now(const WorkloadId& workload) override;
  Result<> begin_drain(const WorkloadId& workload) override;
  Result<> restarted(const WorkloadId& workload, const std::string& task) override;
  void restored() override;
  void reserve_sources(std::set<std::string> sources) override;
  void hold_removals(Duration duration) override;
  Result<> promote(const WorkloadId& workload) override;
  Result<> update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                      std::string output) override;
  Result<> update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                       bool succeeded, const std::string& output) override;
  Result<> enable_maintenance(const WorkloadId& workload, std::string reason) override;
  Result<> disable_maintenance(const WorkloadId& workload) override;
  void resync() override;
  [[nodiscard]] std::vector<ServiceStatus> status() const override;
  [[nodiscard]] std::vector<ServiceStatus> status(const WorkloadId& workload) const override;
  [[nodiscard]] std::vector<Service> services(const WorkloadId& workload) const override;
  [[nodiscard]] std::optional<Error> agent_error() const override;

  /// Performs every request that is due at `now`.
  void run_due(Agent& agent, TimePoint now);

  /// Returns when to call `run_due` again, unless something is declared before then.
  [[nodiscard]] TimePoint next_due() const;

  /// Succeeds if the workload's services are all as declared, and those it dropped are gone. Otherwise it
  /// says what is in the way: as `invalid` if the last `set` was refused, as `not_found` if the workload was
  /// never set, or else as `timed_out`.
  [[nodiscard]] Result<> synced(const WorkloadId& workload) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace consul_sync
