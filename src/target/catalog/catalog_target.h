#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "consul_sync/connect.h"
#include "target/catalog/transactions.h"
#include "target/target.h"

namespace consul_sync::catalog {

/// Opens a connection to Consul. With a timeout, its requests end sooner than usual.
using Connect = std::function<std::unique_ptr<consul::Transport>(std::optional<Duration> timeout)>;

Connect over_http(AgentConfig config);

/// Consul's catalog as the target, for services on nodes that have no agent.
class CatalogTarget final : public Target {
 public:
  struct Settings {
    Ownership ownership{};
    std::function<void(const std::string& message)> warn{};
    /// A large batch of writes is sent through two connections at once. Consul then works on one transaction
    /// while we prepare another.
    bool two_connections{};
    Duration patience{};  ///< See `CatalogApi`.
  };

  CatalogTarget(Connect connect, Settings settings);

  [[nodiscard]] Traits traits() const override;
  Result<Listing> list(const Secret& token) override;
  Outcomes write(std::span<const Action* const> actions) override;
  std::vector<Result<>> report(std::span<const CheckResult> results) override;
  Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) override;
  /// Clients read what we list.
  Result<Observed> published(const Observed& listed) override { return listed.copy(); }
  /// Starts the `Election`.
  std::unique_ptr<Follower> follow(TargetListener& listener, const SyncOptions& options) override;
  /// The catalog does not keep the token that wrote a service, so this never reports a new token.
  Result<bool> reload_credentials() override;
  /// Each write is conditional on what this object last read or wrote, which must be what the engine decided
  /// from. So there is no other connection, because its list could overtake a write.
  [[nodiscard]] std::unique_ptr<Target> another_connection() const override { return nullptr; }
  void cancel() override;

  /// From now on, Consul refuses each transaction unless the fence's session holds the lock. Any thread may
  /// call this.
  void set_fence(consul::Fence fence);

  /// Returns the owner's nodes that had no service and no check in the last list.
  [[nodiscard]] std::vector<NodeName> empty_nodes_of(const Owner& owner) const;
  /// Listing again, deletes those nodes and returns them. Deleting a node deletes its services, so this fails
  /// if the token might not see one.
  Result<std::vector<NodeName>> delete_empty_nodes_of(const Owner& owner);

  consul::CatalogApi& api() { return api_; }

 private:
  std::vector<Share> share_out(std::span<const Action* const> actions);
  std::vector<Result<>> commit(std::span<const Share> shares, const Change& change);
  std::vector<Result<>> commit(std::size_t count, const Change& change);
  void warn_of_foreign_node(const Action& action);

  Connect connect_;
  consul::CatalogApi api_;
  std::optional<consul::CatalogApi> second_api_;
  Settings settings_;
  KnownEntries known_;
  std::string datacenter_;

  std::mutex fence_mutex_;
  std::optional<consul::Fence> fence_;
  std::set<NodeName> warned_of_;
};

}  // namespace consul_sync::catalog
