#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/connect.h"
#include "consul_sync/registrar.h"

namespace consul_sync {

/// Consul's catalog, as the place for external services: those on nodes that have no agent.
struct CatalogConfig {
  AgentConfig agent{};  ///< Any agent through which to reach the servers.
};

/// Keeps an agent or the catalog in sync from threads of its own. Any thread may call it. It has no global
/// state and handles no signal.
class Syncer final : public Registrar {
 public:
  /// Throws `std::invalid_argument` if the agent is null.
  Syncer(std::unique_ptr<Agent> agent, SyncOptions options);
  /// Syncs external services. Each must have a `node`, and they have no leases. Throws
  /// `std::invalid_argument` if the agent's settings name a namespace or partition.
  Syncer(const CatalogConfig& catalog, SyncOptions options);
  /// Returns promptly even if the agent hangs. Services stay registered.
  ~Syncer() override;

  Result<> set(Workload workload) override;
  /// With `SyncOptions::run_scripts`, the workload's scripts get these variables besides the process's own.
  Result<> set(Workload workload, std::map<std::string, std::string> script_environment);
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

  /// Says which process writes the external services. It is unset if this syncs an agent.
  [[nodiscard]] std::optional<WriterStatus> writer() const;

  /// Waits until the agent has confirmed the workload as declared. On `timed_out` the message says what is
  /// in the way, and syncing goes on. The error is `not_found` for a workload that this syncer was never
  /// given.
  [[nodiscard]] Result<> wait_synced(const WorkloadId& workload, Duration timeout);

  /// Calls `remove_now`, and waits until the agent has confirmed that the services get no traffic.
  [[nodiscard]] Result<> drain(const WorkloadId& workload, Duration timeout);

  /// With `SyncOptions::queue_events`, this descriptor is readable while events wait. Otherwise it is -1.
  /// Poll it, but do not read or close it.
  [[nodiscard]] int event_descriptor() const;
  /// Returns the events that wait, in order. It never blocks.
  [[nodiscard]] std::vector<Event> take_events();

  /// Returns the metrics of the services, the agent and the events, in Prometheus's text format.
  [[nodiscard]] std::string prometheus_text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace consul_sync
