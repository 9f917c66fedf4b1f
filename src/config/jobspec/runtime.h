#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/jobspec/node.h"
#include "config/jobspec/spec.h"

namespace consul_sync::jobspec {

/// Replaces each `${name}` for which `lookup` has a value, in one pass, and leaves the rest as they are.
std::string replace_references(std::string_view text,
                               const std::function<std::optional<std::string>(std::string_view)>& lookup);

/// A variable that Nomad itself sets, such as `NOMAD_ADDR_http`.
struct Builtin {
  std::string value{};
  std::string missing_port{};  ///< The label of a port that it needs and that nobody gave.
  bool assumes_loopback{};     ///< It needs the host's address, and nobody gave one.
};

using Builtins = std::map<std::string, Builtin, std::less<>>;

/// What all the groups of one job share while they are placed.
struct Placing {
  const Node& node;
  hcl::Diagnostics& diagnostics;
  std::size_t bytes_left{hcl::limits::evaluation_bytes};
  /// A "did you mean" looks at every name, so a job full of mistakes gets only so many.
  std::size_t hints_left{hcl::limits::diagnostics};

  void error(hcl::Range where, std::string message, std::string hint = {}) const;
  void warn(hcl::Range where, std::string message, std::string hint = {}) const;
  void report_missing_port(hcl::Range where, const std::string& label) const;
  std::string did_you_mean(std::string_view given, const std::function<fields::Names()>& known);
};

/// The `${...}` that a group's or a task's services see. It only points at the tables, which must outlive it.
class Runtime {
 public:
  Runtime(Placing& shared, const Builtins& builtins, const JobSpec& job, const GroupSpec& group);
  [[nodiscard]] Runtime for_task(const Builtins& builtins, const TaskSpec& task) const;

  [[nodiscard]] Placing& placing() const { return *placing_; }

  /// A reference to nothing stays as written, with a warning.
  [[nodiscard]] std::string expand(const Text& text) const;
  /// Without the warning, for text in which such a reference may be meant for a shell or a proxy.
  [[nodiscard]] std::string expand_quietly(const Text& text) const;
  [[nodiscard]] std::vector<std::string> expand(const std::vector<Text>& texts) const;
  [[nodiscard]] Meta expand(const std::vector<fields::Pair>& pairs) const;

  /// Adds each `NOMAD_*` variable that has a value, and that `environment` lacks.
  void export_to(std::map<std::string, std::string>& environment) const;

 private:
  /// Each tier may refer to those before it, and to no other, so nothing can refer to itself.
  enum class Tier { builtin, meta, env };
  /// What is done about a reference to nothing.
  enum class Unknown { warn, let_pass };

  [[nodiscard]] std::string expand_up_to(Tier tier, const Text& text, Unknown unknown) const;
  [[nodiscard]] std::optional<std::string> lookup(Tier tier, std::string_view name, hcl::Range where,
                                                  Unknown unknown) const;
  [[nodiscard]] std::optional<std::string> builtin(std::string_view name, hcl::Range where) const;
  void report_unknown(std::string_view name, hcl::Range where) const;

  Placing* placing_;
  // In both, the strongest comes first.
  std::vector<const Builtins*> builtins_;
  std::vector<const Settings*> meta_;
  const Settings* env_{};
};

/// Adds each builtin that has a value, and that `environment` lacks.
void export_builtins(const Builtins& builtins, std::map<std::string, std::string>& environment);

}  // namespace consul_sync::jobspec
