#pragma once

#include <span>
#include <string>
#include <utility>

#include "agent/acl.h"
#include "http/message.h"
#include "servers/locks.h"
#include "servers/store.h"

namespace consul_sync::mocks {

/// The part of Consul's servers that external services need: the catalog of nodes with no agent,
/// transactions, sessions and locks. ACLs apply to nodes and services only. No query blocks. It is not
/// thread-safe.
class Datacenter {
 public:
  /// `agent_node` is the one node that has an agent. Only its name is listed here.
  explicit Datacenter(NodeName agent_node, Profile profile = Profile::v1_7)
      : agent_node_(std::move(agent_node)), profile_(profile) {}

  Answer<http::Reply> serve(const http::Request& request, const Caller& caller, TimePoint now);

  /// A node's entries that the caller may read.
  [[nodiscard]] Store::Json services_on(const std::string& node, const Caller& caller) const;
  [[nodiscard]] Store::Json checks_on(const std::string& node, const Caller& caller) const;

  [[nodiscard]] Store& store() { return store_; }
  [[nodiscard]] const Locks& locks() const { return locks_; }

 private:
  struct Asked {
    const http::Request& request;
    const Caller& caller;
    std::string rest;  ///< What follows the route's prefix.
  };

  struct Route;
  static std::span<const Route> routes();
  static const Route* route_of(const http::Request& request);

  Answer<http::Reply> list_datacenters(const Asked& asked);
  Answer<http::Reply> list_nodes(const Asked& asked);
  Answer<http::Reply> dump_nodes(const Asked& asked);
  Answer<http::Reply> register_entries(const Asked& asked);
  Answer<http::Reply> deregister_entry(const Asked& asked);
  Answer<http::Reply> transact(const Asked& asked);
  Answer<http::Reply> create_session(const Asked& asked);
  Answer<http::Reply> renew_session(const Asked& asked);
  Answer<http::Reply> destroy_session(const Asked& asked);
  Answer<http::Reply> read_key(const Asked& asked);
  Answer<http::Reply> lock_key(const Asked& asked);

  /// Refuses a write to the agent's own node, whose entries are not in the store.
  [[nodiscard]] Answer<> check_is_external(const std::string& node) const;

  NodeName agent_node_;
  Profile profile_;
  Store store_;
  Locks locks_;
};

}  // namespace consul_sync::mocks
