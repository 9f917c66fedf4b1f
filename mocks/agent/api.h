#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/catalog.h"
#include "agent/central_config.h"

namespace consul_sync::mocks {

class Datacenter;

/// Everything that the fake holds. Not thread-safe.
struct Node {
  Node(FakeOptions given, TimePoint now)
      : options(std::move(given)),
        acl(options.management_token),
        local(options.node, options.probe_result, now),
        catalog(options, acl),
        central_config(options) {}

  [[nodiscard]] bool has_servers() const { return servers != FakeAgent::Servers::absent; }
  Answer<Caller> identify(const Secret& token) { return acl.identify_on_agent(token, has_servers()); }

  FakeOptions options;
  Acl acl;
  LocalState local;
  Catalog catalog;
  CentralConfig central_config;
  FakeAgent::Servers servers{};
  std::set<Operation> blocked;
  std::shared_ptr<Datacenter> datacenter;  ///< The first request that needs it creates it.
};

/// The node's part of the catalog, as one token sees it.
struct CatalogView {
  bool shows_node{};
  std::uint64_t services_index{};
  std::uint64_t checks_index{};
  std::vector<const Service*> services{};
  std::vector<ListedCheck> checks{};
};

/// The agent's endpoints. One object serves one request. The HTTP server and the in-process connection both
/// use this class, so they cannot disagree.
class Api {
 public:
  Api(Node& node, Caller caller, bool half_apply)
      : node_(node), local_(node.local), caller_(std::move(caller)), half_apply_(half_apply) {}

  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] const Caller& caller() const { return caller_; }
  [[nodiscard]] std::shared_ptr<Datacenter>& datacenter() { return node_.datacenter; }
  /// Whether the reply says that ACLs hid entries. Only current Consul says so, and only to a valid token.
  [[nodiscard]] bool reports_filtering(std::size_t shown, std::size_t held) const {
    return shown < held && !caller_.token.empty() && !is_old();
  }
  [[nodiscard]] bool may_read(const std::string& name) const {
    return caller_.may_on_service(Access::read, name);
  }

  [[nodiscard]] std::vector<const Service*> services() const;
  [[nodiscard]] std::vector<const HeldCheck*> checks() const;
  [[nodiscard]] Answer<const Service*> service(const ServiceId& id) const;
  [[nodiscard]] Answer<NodeName> self() const;
  [[nodiscard]] Answer<CatalogView> catalog(const NodeName& name) const;

  Answer<> register_service(Service service, bool replace_checks);
  Answer<> deregister_service(const ServiceId& id);
  Answer<> register_check(const ServiceId& service, Check check);
  Answer<> deregister_check(const CheckId& id);
  Answer<> update_check(const CheckId& id, Health health, std::string output);
  /// The empty ID means the node. Without a reason, maintenance ends.
  Answer<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason);

  /// Stores each kept registration of a proxy or gateway again, after central configuration has changed.
  static void replay_proxies(Node& node);

 private:
  [[nodiscard]] bool is_old() const { return node_.options.profile == Profile::v1_7; }
  [[nodiscard]] Answer<> lacks(std::string_view permission) const;
  [[nodiscard]] Answer<> may_register(const Service& service) const;
  [[nodiscard]] Answer<> may_change(const ServiceId& id) const;
  [[nodiscard]] Answer<> may_change(const CheckId& id) const;
  [[nodiscard]] Answer<> unknown(std::string_view what, const std::string& id) const;
  [[nodiscard]] Answer<> may_run(const Check& check) const;
  [[nodiscard]] int sidecar_port(const ServiceId& parent) const;
  [[nodiscard]] HeldService as_held(Service service, bool is_sidecar) const;
  Answer<> store(Service service, bool is_sidecar, bool replace_checks, bool break_off);

  Node& node_;
  LocalState& local_;
  Caller caller_;
  bool half_apply_;
};

}  // namespace consul_sync::mocks
