#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync {

/// What the servers know of one node.
struct CatalogNode {
  std::vector<Service> services{};
  std::vector<CheckState> checks{};
};

/// A blocking query on one node's part of the catalog.
struct Watch {
  enum class Topic { services, checks };

  Topic topic{};
  NodeName node{};
  std::uint64_t index{};  ///< The index of the last answer; 0 is answered at once.
  Duration wait{};
};

/// One connection to a Consul agent, for one thread at a time; only `cancel` may come from another.
/// Calls are bounded in time and never retried. An empty `token` means the connection's own.
class Agent {
 public:
  Agent() = default;
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  virtual ~Agent() = default;

  /// The services that the token may read, without their checks.
  virtual Result<std::vector<Service>> services(const Secret& token) = 0;
  virtual Result<std::vector<CheckState>> checks(const Secret& token) = 0;

  /// Sends the service as it stands, with its checks and its token. Checks left out stay on the agent.
  virtual Result<> register_service(const Service& service) = 0;
  virtual Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) = 0;

  /// Removing what is already gone succeeds.
  virtual Result<> deregister_service(const ServiceId& id, const Secret& token) = 0;
  virtual Result<> deregister_check(const CheckId& id, const Secret& token) = 0;

  virtual Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                              const Secret& token) = 0;

  /// With a reason, maintenance mode begins; without one, it ends.
  virtual Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                                   const Secret& token) = 0;

  /// Needs `agent:read`.
  virtual Result<NodeName> node_name() = 0;

  /// Needs servers. A node that is unknown, or hidden for want of `node:read`, is `not_found`.
  virtual Result<CatalogNode> catalog(const NodeName& node) = 0;

  /// Returns the new index once the topic may have changed, or the wait is over.
  /// For the topic `services`, a node that is unknown or hidden is `not_found`.
  virtual Result<std::uint64_t> watch(const Watch& watch) = 0;

  /// Reads the token and certificate files again. True if the token is now another.
  virtual Result<bool> reload_credentials() = 0;

  /// A further connection to the same agent, since a watch occupies one.
  [[nodiscard]] virtual std::unique_ptr<Agent> another_connection() const = 0;

  /// Makes the call in progress, and every later one, end promptly as `cancelled`.
  virtual void cancel() = 0;

  /// Whether the connection has an ACL token of its own.
  [[nodiscard]] virtual bool has_token() const { return false; }

  /// Whether the agent said that ACLs hid entries from the last `services` reply. Consul says so from 1.11.
  [[nodiscard]] virtual bool services_were_filtered() const { return false; }
};

}  // namespace consul_sync
