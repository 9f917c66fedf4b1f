#pragma once

#include "consul_sync/agent.h"
#include "target/target.h"

namespace consul_sync {

/// A Consul agent as the target.
class AgentTarget final : public Target {
 public:
  /// The agent must outlive the target.
  explicit AgentTarget(Agent& agent) : agent_(agent) {}
  explicit AgentTarget(std::unique_ptr<Agent> agent) : owned_(std::move(agent)), agent_(*owned_) {}

  [[nodiscard]] Traits traits() const override { return {}; }
  Result<Listing> list(const Secret& token) override;
  Outcomes write(std::span<const Action* const> actions) override;
  std::vector<Result<>> report(std::span<const CheckResult> results) override;
  Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) override;
  /// Reads the node's part of the catalog, to which the agent copies its services a moment after a change.
  Result<Observed> published(const Observed& listed) override;
  /// Starts a `DriftWatch`, if the options ask for one.
  std::unique_ptr<Follower> follow(TargetListener& listener, const SyncOptions& options) override;
  Result<bool> reload_credentials() override;
  [[nodiscard]] std::unique_ptr<Target> another_connection() const override;
  void cancel() override;

 private:
  std::unique_ptr<Agent> owned_;
  Agent& agent_;
};

}  // namespace consul_sync
