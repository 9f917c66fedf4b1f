#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "config/hcl/diagnostic.h"

namespace consul_sync::jobspec {

struct Fact {
  enum class From { host, config, flag, nomad_default };

  std::string value{};
  From from{};
  std::string origin{};  ///< For people.
};

/// The machine that a job is placed on.
struct Node {
  /// By the name that a job writes: `node.class`, `attr.kernel.name`, `meta.rack`.
  std::map<std::string, Fact, std::less<>> facts{};

  /// What the configuration says of task drivers. Without one, nothing is known of them.
  bool configured{};
  bool raw_exec_enabled{};
  std::set<std::string> allowed_drivers{};
  std::set<std::string> denied_drivers{};

  /// With the values that Nomad assumes where a configuration is silent.
  static Node with_defaults();
  /// Adds this host's kernel, architecture, cores and name.
  void add_host_facts();
  /// Adds a Nomad client's configuration, in HCL or JSON. It wins over what is already there.
  void add_config(const hcl::SourcePtr& source, hcl::Diagnostics& diagnostics);

  [[nodiscard]] const Fact* find(std::string_view name) const;
  [[nodiscard]] bool has_turned_off(const std::string& driver) const;
};

/// Whether a name starts with `node.`, `attr.` or `meta.`.
bool is_fact_name(std::string_view name);

}  // namespace consul_sync::jobspec
