#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "consul_sync/workload.h"
#include "plan/endpoint_index.h"

namespace consul_sync {

/// What a target answers when it is asked for its services and their checks.
struct Listing {
  // `Observed::add` takes these over item by item, so that a long list is not held twice.
  std::deque<Service> services;
  std::deque<CheckState> checks;
  bool hidden_by_acls{};  ///< Consul said that ACLs hid entries. It says so from 1.11.
  /// The connection has a token, and the target goes on using the token that wrote a service, as an agent
  /// does.
  bool services_keep_their_token{};

  // Only the catalog has the rest.
  std::vector<ExternalNode> nodes{};  ///< Their services need only have a `reference_to` them.
  std::string datacenter{};
  bool esm_is_alive{};  ///< A consul-esm is registered and passing.
};

/// Returns the node's name and address, which is all that an observed service keeps of it.
ExternalNode reference_to(const ExternalNode& node);

/// What an agent holds, indexed for planning.
class Observed {
 public:
  Observed() = default;
  Observed(std::vector<Service> services, std::vector<CheckState> checks);
  Observed(Observed&&) = default;
  Observed& operator=(Observed&&) = default;
  [[nodiscard]] Observed copy() const;

  [[nodiscard]] const std::map<ServiceId, Service>& services() const { return services_; }
  /// The number of services and checks together.
  [[nodiscard]] std::size_t size() const { return services_.size() + siblings_of_check_.size(); }
  [[nodiscard]] const Service* find(const ServiceId& id) const;
  [[nodiscard]] const CheckState* find_check(const CheckId& id) const { return find_to_change(id); }

  /// Returns a check whose ID equals this one if case is ignored. It prefers an exact match.
  [[nodiscard]] const CheckState* find_check_in_any_case(const CheckId& id) const;
  /// The empty ID gives the node's own checks.
  [[nodiscard]] std::span<const CheckState> checks_of(const ServiceId& id) const;

  /// The services with this one's name, address and default port.
  [[nodiscard]] std::vector<const Service*> at_endpoint_of(const Service& service) const {
    return by_endpoint_.find(service);
  }

  /// The services whose ID differs from this one in case alone. The catalog treats such IDs as equal.
  [[nodiscard]] std::vector<const Service*> case_twins_of(const ServiceId& id) const;

  /// The node's name, which is taken from the checks. It is empty until there has been a check.
  [[nodiscard]] const NodeName& node() const { return node_; }

  /// Whether ACLs hid entries from a listing that was added.
  [[nodiscard]] bool hidden_by_acls() const { return hidden_by_acls_; }

  /// Returns an external node, whatever the case of its name.
  [[nodiscard]] const ExternalNode* find_node(const NodeName& name) const;
  [[nodiscard]] const std::string& datacenter() const { return datacenter_; }
  /// It is unset until a listing has been added.
  [[nodiscard]] std::optional<bool> esm_is_alive() const { return esm_is_alive_; }

  /// Adds the services that are not yet known, and all the checks.
  void add(Listing listing);
  void put(Service service);
  void put(CheckState check);
  /// Makes `at_endpoint_of` also return this copy of a service, until the service's ID is erased.
  void add_endpoint(const Service& elsewhere);
  /// Does nothing if the check is unknown.
  void set_health(const CheckId& id, Health health, const std::string& output);
  /// Removes the service and its checks.
  void erase(const ServiceId& id);
  void erase_without_checks(const ServiceId& id);
  void erase_check(const CheckId& id);

 private:
  struct IdHash {
    std::size_t operator()(const ServiceId& id) const;
    /// This ignores case, so that IDs which differ in case alone share a bucket.
    std::size_t operator()(const CheckId& id) const;
  };

  [[nodiscard]] CheckState* find_to_change(const CheckId& id) const;

  std::map<ServiceId, Service> services_;
  std::unordered_map<ServiceId, std::vector<CheckState>, IdHash> checks_;
  std::unordered_map<CheckId, std::vector<CheckState>*, IdHash> siblings_of_check_;  // Into `checks_`.
  std::multimap<ServiceId, Service> further_endpoints_;
  EndpointIndex by_endpoint_;
  std::set<std::pair<ServiceId, ServiceId>> with_capitals_;  // Each such ID, after its lowercase form.
  NodeName node_;
  bool hidden_by_acls_{};
  std::map<std::string, ExternalNode> external_nodes_;
  std::string datacenter_;
  std::optional<bool> esm_is_alive_;
};

}  // namespace consul_sync
