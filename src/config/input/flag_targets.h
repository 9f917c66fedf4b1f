#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/input/flags.h"
#include "config/jobspec/spec.h"

namespace consul_sync::input {

using NameSet = std::set<std::string, std::less<>>;

/// What `--group` and `--port` can name in the jobs of one run, whether or not it is placed on this node.
class FlagTargets {
 public:
  void add(const jobspec::JobSpec& job);

  /// The error for a `--group` that no job has.
  [[nodiscard]] std::optional<hcl::Diagnostic> unknown_group(const std::string& group) const;
  /// A warning for each flag that names nothing, and so has no effect.
  [[nodiscard]] std::vector<hcl::Diagnostic> idle_flags(const Options& options, const Flags& flags) const;

 private:
  /// The ports of a group or a task, and the names that may stand before them.
  struct Ports {
    NameSet scopes;
    NameSet labels;
  };

  [[nodiscard]] std::optional<hcl::Diagnostic> idle_port(std::string_view key) const;

  NameSet groups_;
  std::vector<Ports> ports_;
};

}  // namespace consul_sync::input
