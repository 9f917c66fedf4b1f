#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/input/settings.h"
#include "config/jobspec/spec.h"

namespace consul_sync::input {

using NameSet = std::set<std::string, std::less<>>;

/// The groups and ports of all the jobs of one run, even of groups that are not placed on this node. The
/// options that name a group or a port are checked against these.
class JobNames {
 public:
  void add(const jobspec::JobSpec& job);
  void add_evaluated_definition() { has_evaluated_definition_ = true; }

  /// Returns an error if the options select a group that no job has.
  [[nodiscard]] std::optional<hcl::Diagnostic> unknown_group(const Options& options) const;
  /// Returns a warning for each option that names nothing, and so has no effect.
  [[nodiscard]] std::vector<hcl::Diagnostic> unused_options(const Options& options,
                                                            const Settings& settings) const;

 private:
  /// The ports of a group or a task, and the names that may be given as their `SCOPE/`.
  struct Ports {
    NameSet scopes;
    NameSet labels;
  };

  [[nodiscard]] std::optional<hcl::Diagnostic> unused_port(std::string_view key,
                                                           std::string_view setting) const;

  bool has_job_{};
  bool has_evaluated_definition_{};
  NameSet groups_;
  std::vector<Ports> ports_;
};

}  // namespace consul_sync::input
