#pragma once

#include "consul_sync/agent.h"
#include "target/target.h"

namespace consul_sync {

/// A Consul agent as the target. The `Agent` must outlive it.
class AgentTarget final : public Target {
 public:
  explicit AgentTarget(Agent& agent) : agent_(agent) {}

  [[nodiscard]] bool has_token() const override;
  Result<Lists> list(const Secret& token) override;
  Result<Outcome> write(const Action& action, const NodeName& node) override;
  Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) override;
  Result<> report(const CheckResult& result) override;

 private:
  Agent& agent_;
};

}  // namespace consul_sync
