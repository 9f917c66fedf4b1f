#pragma once

#include <functional>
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
  [[nodiscard]] std::optional<Error> agent_error() const override;

  /// Performs every request that is due at `now`.
  void run_due(Agent& agent, TimePoint now);

  /// Returns when to call `run_due` again, unless something is declared before then.
  [[nodiscard]] TimePoint next_due() const;

  /// Succeeds if the workload's services are all as declared, and those it dropped are gone. Otherwise it
  /// says what is in the way: as `invalid` if the last `set` was refused, or else as `timed_out`.
  [[nodiscard]] Result<> synced(const WorkloadId& workload) const;

  /// Returns the name of the agent's node. It is empty until a listed check has shown it.
  [[nodiscard]] NodeName node() const;

  /// Call this when the connection has a new token. The agent syncs each service to the catalog with the
  /// token that registered it, so every service is written again.
  void token_changed();

  /// Pass success while the caller watches the catalog and calls `resync` on each change. The agent is then
  /// listed less often. Pass the error when the watch fails.
  void set_watching(const Result<>& watching);

  /// `next_request` is `run_due` in steps, for a caller that must not hold its lock across the network.
  /// A `Request` touches only the agent, so other calls may be made while it runs. It returns a `Completion`,
  /// which hands the outcome back. There is no next request until that has been called.
  using Completion = std::function<void(TimePoint now)>;
  using Request = std::function<Completion(Agent& agent)>;
  [[nodiscard]] std::optional<Request> next_request(TimePoint now);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace consul_sync
