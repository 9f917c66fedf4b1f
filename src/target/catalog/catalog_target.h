#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/log.h"
#include "target/catalog/transactions.h"
#include "target/target.h"

namespace consul_sync::catalog {

/// Consul's catalog as the target, for services on nodes that have no agent.
///
/// Each write is conditional on what this object last read or wrote, which must be what the engine decided
/// from. So `another_connection` gives none, because its list could overtake a write.
class CatalogTarget final : public Target {
 public:
  struct Settings {
    Ownership ownership{};
    Log log{};
    /// If set, this returns the fence for each transaction.
    std::function<consul::Fence()> fence{};
  };

  /// With a `second` transport, a large batch of writes is sent through both at once. Consul then works on
  /// one transaction while we prepare another.
  CatalogTarget(std::unique_ptr<consul::Transport> transport, Settings settings,
                std::unique_ptr<consul::Transport> second = nullptr);

  /// The catalog does not keep the token that wrote a service, so a new token calls for no write.
  [[nodiscard]] bool has_token() const override { return false; }
  Result<bool> reload_credentials() override;
  void cancel() override;

  Result<Lists> list(const Secret& token) override;
  Result<Outcome> write(const Action& action, const NodeName& node) override;
  Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) override;
  Result<> report(const CheckResult& result) override;

  /// This is enough for several transactions, so that few of them are left half full.
  [[nodiscard]] std::size_t batch_size() const override { return second_api_ ? 1024 : 256; }
  std::vector<Result<Outcome>> write_all(std::span<const Action* const> actions,
                                         const NodeName& node) override;
  std::vector<Result<>> report_all(std::span<const CheckResult> results) override;
  [[nodiscard]] bool writes_conditionally() const override { return true; }

  /// Whether Consul said that ACLs hid entries from the last list.
  [[nodiscard]] bool list_was_filtered() const { return list_was_filtered_; }
  /// Returns the owner's nodes that had no service in the last list.
  [[nodiscard]] std::vector<NodeName> empty_nodes_of(const Owner& owner) const;
  /// Lists again, deletes those nodes and returns them. Deleting a node deletes its services, so this fails
  /// if the token might not see one.
  Result<std::vector<NodeName>> delete_empty_nodes_of(const Owner& owner);

  consul::CatalogApi& api() { return api_; }

 private:
  std::vector<Share> share_out(std::span<const Action* const> actions);
  std::vector<Result<>> commit(std::span<const Share> shares, const Change& change);
  std::vector<Result<>> commit(std::size_t count, const Change& change);
  void warn_of_foreign_node(const Action& action);

  consul::CatalogApi api_;
  std::optional<consul::CatalogApi> second_api_;
  Settings settings_;
  KnownEntries known_;
  bool list_was_filtered_{};
  std::set<NodeName> warned_of_;
};

}  // namespace consul_sync::catalog
