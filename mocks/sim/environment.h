#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "agent/core.h"
#include "sim/disturbances.h"
#include "sim/roles.h"
#include "sim/violation.h"

namespace consul_sync::mocks {

/// What the simulated processes share: the fake agent, the clocks, and a record of what has happened.
class Environment {
 public:
  explicit Environment(FakeOptions options);
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;

  [[nodiscard]] const Node& node() const { return core->unlocked_node(); }
  [[nodiscard]] TimePoint now() const { return core->clock().now(); }
  LogicalTime next_event() { return ++events_; }

  /// Grows with every change in the catalog, like the index of a blocking query.
  [[nodiscard]] std::uint64_t catalog_index() const {
    return node().catalog.index_of(Watch::Topic::services) + node().catalog.index_of(Watch::Topic::checks);
  }

  /// Moves the clock while no process does anything.
  void stall(Duration duration);
  /// When the latest stall ended.
  [[nodiscard]] TimePoint stalled_until() const { return stalled_until_; }

  /// Creates a token that may write every service, unless it has been deleted before.
  Secret create_token(Secret token);
  void delete_token(const Secret& token);
  /// Whether the agent would have refused this token at that time.
  [[nodiscard]] bool was_deleted(const Secret& token, LogicalTime by) const;
  [[nodiscard]] bool is_deleted(const Secret& token) const { return was_deleted(token, events_); }

  FakeAgent agent;
  std::shared_ptr<Core> core;
  bool agent_is_running{true};
  /// Counts the writes of all processes and of the operator, but for TTL updates.
  std::uint64_t writes{};
  std::uint64_t ttl_updates{};
  /// How late the reply to the latest call is. The caller resets it.
  Duration reply_delay{};
  Disturbances disturbances;
  /// The roles whose probes succeed, for every service that has them.
  std::set<std::string> true_roles;
  RoleBound role_bound;
  /// The checks that someone else wrote between a process's list and its write, where that write changed
  /// their type, left them out or was half applied. The agent keeps the other's probe running, and no list
  /// shows that.
  std::set<CheckId> overwritten_unknowingly;
  /// The token that a removal registered a service with, where nothing on the agent shows that: the service
  /// was a case twin, or the removal failed and the operator has since dropped the eviction check.
  std::map<ServiceId, Secret> token_left_by_removal;
  /// Runs after each call that a process makes. It may take steps, but must not destroy that process.
  std::function<void()> after_call{[] {}};

 private:
  LogicalTime events_{};
  TimePoint stalled_until_{};
  std::map<std::string, LogicalTime> deleted_tokens_;
};

// Questions about the agent's state, answered without the product's code.

bool same_address_and_port(const auto& a, const auto& b) {
  return a.port == b.port && a.address == b.address;
}

/// Whether clients could not tell the two services apart, so that one replaces the other.
bool same_instance(const auto& a, const auto& b) { return same_address_and_port(a, b) && a.name == b.name; }

/// Whether the IDs differ in case alone. The agent keeps such services apart, and the catalog does not.
bool are_case_twins(const ServiceId& a, const ServiceId& b);

inline bool is_maintenance(const CheckId& id) { return id.str().starts_with("_service_maintenance:"); }

inline bool in_maintenance(const LocalState& local, const ServiceId& id) {
  return local.find_check("_service_maintenance:" + id.str()) != nullptr;
}

/// Only the operator uses the management token, so this does not depend on the product's marks.
inline bool made_by_operator(const HeldCheck& check, const Node& node) {
  return check.token == node.options.management_token;
}

/// The catalog's entry for this ID or for a case twin of it, or null.
std::shared_ptr<const Service> catalog_entry(const Node& node, const ServiceId& id);

}  // namespace consul_sync::mocks
