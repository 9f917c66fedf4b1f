#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "consul/catalog_entries.h"
#include "consul/transport.h"

namespace consul_sync::consul {

/// The nodes that have no agent, with their services and checks.
struct CatalogListing {
  Entries entries;
  std::vector<NodeName> nodes_with_agents;
  bool filtered_by_acls{};  ///< Consul says so from 1.11.
};

/// Returns the check that the entry's definition describes, with its plain ID. There is none unless it is an
/// HTTP, TCP or gRPC check.
std::optional<Check> defined_check(const CheckEntry& entry);

/// One connection to Consul's catalog, transactions and locks. One thread at a time may use it, but any
/// thread may call `cancel`.
class CatalogApi {
 public:
  // Consul 1.7's limits on one transaction.
  static constexpr std::size_t most_operations = 64;
  static constexpr std::size_t most_bytes = std::size_t{512} << 10U;

  /// While Consul answers 429 or 503, a request is repeated for up to `patience`. After that none is repeated
  /// until one has been served.
  explicit CatalogApi(std::unique_ptr<Transport> transport, Duration patience = {})
      : transport_(std::move(transport)), patience_(patience) {}

  /// This takes two requests, however many services there are.
  Result<CatalogListing> list();
  /// Returns the name of the agent's datacenter.
  Result<std::string> datacenter();
  Result<bool> has_passing_instance(const std::string& service);
  /// The operations come from `operation_json` and `fence_json`.
  Result<TransactionReply> transact(std::span<const std::string> operations);
  /// Whether the token may read a service of any name.
  Result<bool> may_read_all_services();

  /// Returns the ID of a session that ends unless it is renewed. If the servers allow no TTL this short, it
  /// has their shortest.
  Result<std::string> create_session(Duration ttl, Duration lock_delay);
  /// The error is `not_found` if the session has ended.
  Result<> renew_session(const std::string& session);
  Result<> destroy_session(const std::string& session);

  Result<LockEntry> read_lock(const std::string& key);
  /// Returns false if another session holds the lock, or held it less than its lock delay ago.
  Result<bool> acquire(const Fence& lock, std::string value);
  Result<> release(const Fence& lock);

  Result<bool> reload_credentials() { return transport_->reload(); }
  void cancel() { transport_->cancel(); }

 private:
  /// Fails unless the status is 200 or `also_accepted`.
  Result<HttpReply> send(const HttpRequest& request, int also_accepted = 200);

  std::unique_ptr<Transport> transport_;
  Duration patience_;
  bool is_busy_{};
};

}  // namespace consul_sync::consul
