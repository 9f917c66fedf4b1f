#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

namespace consul_sync {

/// One node's services and checks in the catalog, which the servers hold.
struct CatalogNode {
  std::vector<Service> services{};
  std::vector<CheckState> checks{};
};

/// A blocking query on one node's part of the catalog.
struct Watch {
  enum class Topic { services, checks };

  Topic topic{};
  NodeName node{};
  std::uint64_t index{};  ///< The index of the last answer. With 0, the answer comes at once.
  Duration wait{};
};

/// One connection to a Consul agent. One thread at a time may use it, but any thread may call `cancel`,
/// `has_token` and `another_connection`. Every call has a timeout, and none is retried. If a `token` is
/// empty, the connection's own token is used.
class Agent {
 public:
  Agent() = default;
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  virtual ~Agent() = default;

  /// The services that the token may read, without their checks.
  virtual Result<std::vector<Service>> services(const Secret& token) = 0;
  virtual Result<std::vector<CheckState>> checks(const Secret& token) = 0;

  /// Sends the service unchanged, with its checks, using its token. The agent keeps any other checks that the
  /// service already has.
  virtual Result<> register_service(const Service& service) = 0;
  virtual Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) = 0;

  /// Removing what is already gone succeeds.
  virtual Result<> deregister_service(const ServiceId& id, const Secret& token) = 0;
  virtual Result<> deregister_check(const CheckId& id, const Secret& token) = 0;

  virtual Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                              const Secret& token) = 0;

  /// Turns maintenance mode on if there is a reason, and off if there is none.
  virtual Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                                   const Secret& token) = 0;

  /// The token needs `agent:read`.
  virtual Result<NodeName> node_name() = 0;

  /// Reads from the servers. The error is `not_found` if the node is unknown, or the token lacks `node:read`.
  virtual Result<CatalogNode> catalog(const NodeName& node) = 0;

  /// Returns the new index once the topic may have changed, or the wait is over.
  /// For the topic `services`, a node that is unknown or hidden is `not_found`.
  virtual Result<std::uint64_t> watch(const Watch& watch) = 0;

  /// Reads the token and certificate files again. Returns true if the token has changed.
  virtual Result<bool> reload_credentials() = 0;

  /// Returns another connection to the same agent, for requests that run at the same time, such as a watch.
  /// It opens no socket until its first call, and closes the socket when it is destroyed.
  [[nodiscard]] virtual std::unique_ptr<Agent> another_connection() const = 0;

  /// Makes the call in progress, and every later one, end promptly as `cancelled`.
  virtual void cancel() = 0;

  /// Whether the connection has an ACL token of its own.
  [[nodiscard]] virtual bool has_token() const { return false; }

  /// Whether the agent said that ACLs hid entries from the last `services` reply. Consul says so from 1.11.
  [[nodiscard]] virtual bool services_were_filtered() const { return false; }
};

}  // namespace consul_sync
