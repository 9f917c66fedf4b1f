#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "config/hcl/diagnostic.h"
#include "consul_sync/types.h"

namespace consul_sync::jobspec {

/// A property of a node, which constraints and `${...}` references can read.
struct Fact {
  enum class From { host, config, flag, nomad_default };

  std::string value{};
  From from{};
  std::string origin{};  ///< Where the value came from, in words.
};

/// The machine that a job is placed on.
struct Node {
  /// By the name that a job writes: `node.class`, `attr.kernel.name`, `meta.rack`.
  std::map<std::string, Fact, std::less<>> facts{};

  /// The host's address in each named network. It is empty if the host has no address in that network.
  std::map<std::string, std::string, std::less<>> host_networks{};

  /// Returns the address that clients get for a service that has none. It is empty if there is no agent to
  /// ask, and the node is then taken to be at loopback.
  std::function<std::string()> find_address{};
  /// Whether the facts are all that the node has. Otherwise an `attr.*` may be missing only because it is not
  /// detected.
  bool has_all_facts{};

  /// Whether a client configuration was given. The members below it count only then.
  bool configured{};
  Duration max_kill_timeout{std::chrono::seconds{30}};
  bool raw_exec_enabled{};
  std::set<std::string> allowed_drivers{};
  std::set<std::string> denied_drivers{};

  /// Returns a node with the facts that Nomad assumes when a configuration leaves them out.
  static Node with_defaults();
  /// Adds this host's kernel, architecture, cores and name.
  void add_host_facts();
  /// Adds a Nomad client's configuration, in HCL or JSON. It overrides earlier facts.
  /// `address` is the host's main address if that is known. A host network that contains it uses it.
  void add_config(const hcl::SourcePtr& source, const std::string& address, hcl::Diagnostics& diagnostics);

  [[nodiscard]] std::string address() const;
  [[nodiscard]] const Fact* find(std::string_view name) const;
  [[nodiscard]] bool has_turned_off(const std::string& driver) const;
  /// Whether nothing says what value this fact has, or that the node lacks it.
  [[nodiscard]] bool is_undetected(std::string_view name) const;
};

/// All the facts that start with `node.`. Those that start with `attr.` or `meta.` differ between nodes.
inline constexpr std::array<std::string_view, 6> node_fact_names{
    "node.class", "node.datacenter", "node.pool", "node.region", "node.unique.id", "node.unique.name"};

/// Whether a name starts with `node.`, `attr.` or `meta.`.
bool is_fact_name(std::string_view name);

}  // namespace consul_sync::jobspec
