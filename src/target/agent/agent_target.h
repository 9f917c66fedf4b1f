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

  [[nodiscard]] bool has_token() const override;
  Result<Lists> list(const Secret& token) override;
  Result<Outcome> write(const Action& action, const NodeName& node) override;
  Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) override;
  Result<> report(const CheckResult& result) override;
  Result<bool> reload_credentials() override;
  [[nodiscard]] std::unique_ptr<Target> another_connection() const override;
  void cancel() override;

 private:
  std::unique_ptr<Agent> owned_;
  Agent& agent_;
};

}  // namespace consul_sync
