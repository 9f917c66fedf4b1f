#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/fields/guess.h"
#include "config/jobspec/node.h"
#include "config/jobspec/spec.h"
#include "config/jobspec/wording.h"

namespace consul_sync::jobspec {

/// Replaces each `${name}` for which `lookup` has a value, in one pass, and leaves the rest as they are.
std::string replace_references(std::string_view text,
                               const std::function<std::optional<std::string>(std::string_view)>& lookup);

/// A variable that Nomad itself sets, such as `NOMAD_ADDR_http`.
struct Builtin {
  std::string value{};
  std::string missing_port{};  ///< The label of a port that the value needs, if that port has no number.
  bool assumes_loopback{};     ///< The value needs the host's address, which is not known.
  Boxed<hcl::Diagnostic> problem{};  ///< Reported if the variable is used.
};

using Builtins = std::map<std::string, Builtin, std::less<>>;

/// What all the groups of one job share while they are placed.
struct PlacementContext {
  const Node& node;
  hcl::Diagnostics& diagnostics;
  const Wording& wording{library_wording()};
  /// True when a job is only validated. No node is known then, so what depends on the node is not a mistake.
  bool on_any_node{};
  fields::Guesses guesses{};
  /// Whether the caller runs the tasks, and so declares their services only while they run.
  bool runs_tasks{};
  std::size_t bytes_left{hcl::limits::evaluation_bytes};
  /// Finding a "did you mean" compares every known name, so a job with many mistakes gets a limited number.
  std::size_t hints_left{hcl::limits::diagnostics};
  std::size_t unresolved_references{};  ///< How many references could not be given their true value.
  std::size_t skipped_values{};         ///< How many values were left out because of such a reference.
  std::string probed_node_address{};    ///< The node's address, if a check probes it.

  [[nodiscard]] std::string advice(Hint hint, std::string_view subject = {}) const {
    return wording.advice(hint, subject);
  }
  void error(hcl::Range where, std::string message, std::string hint = {}) const;
  void warn(hcl::Range where, std::string message, std::string hint = {}) const;
  [[nodiscard]] hcl::Diagnostic guess(hcl::Range where, std::string message, std::string hint) const;
  void report_missing_port(hcl::Range where, const std::string& label) const;
  std::string did_you_mean(std::string_view given, const std::function<fields::Names()>& known);
};

/// Fills in the `${...}` references of a group's or a task's services. The arguments of its constructor must
/// outlive it.
class Runtime {
 public:
  Runtime(PlacementContext& shared, const Builtins& builtins, const JobSpec& job, const GroupSpec& group);
  [[nodiscard]] Runtime for_task(const Builtins& builtins, const TaskSpec& task) const;

  /// Returns a copy that reports to another context.
  [[nodiscard]] Runtime with_context(PlacementContext& other) const;

  [[nodiscard]] PlacementContext& context() const { return *context_; }

  /// An unknown reference stays as written, with a warning.
  [[nodiscard]] std::string expand(const Text& text) const;
  /// For a name, an address or a path, by which something is found. To leave a reference in it is a guess.
  [[nodiscard]] std::string expand_locator(const Text& text) const;
  /// For a value that is useless with a reference left in it, such as a port. An unknown reference is an
  /// error, and nothing is returned.
  [[nodiscard]] std::optional<std::string> expand_fully(const Text& text) const;
  /// Gives no warning. This is for text in which an unknown reference may be meant for a shell.
  [[nodiscard]] std::string expand_quietly(const Text& text) const;
  [[nodiscard]] std::vector<std::string> expand(const std::vector<Text>& texts) const;
  [[nodiscard]] Meta expand(const std::vector<fields::Pair>& pairs) const;

  /// Adds each `NOMAD_*` variable that has a value, and that `environment` lacks.
  void export_to(std::map<std::string, std::string>& environment) const;

 private:
  /// A variable may refer only to those of earlier tiers, so none can refer to itself.
  enum class Tier { builtin, meta, env };
  /// What to do about an unknown reference.
  enum class Unknown { refuse, warn, ignore };

  [[nodiscard]] std::string expand_up_to(Tier tier, const Text& text, Unknown unknown) const;
  [[nodiscard]] std::optional<std::string> lookup(Tier tier, std::string_view name, hcl::Range where,
                                                  Unknown unknown) const;
  [[nodiscard]] std::optional<std::string> builtin(std::string_view name, hcl::Range where) const;
  void report_unknown(std::string_view name, hcl::Range where, Unknown unknown) const;

  PlacementContext* context_;
  // In both lists, an earlier entry overrides the later ones.
  std::vector<const Builtins*> builtins_;
  std::vector<const VariableMap*> meta_;
  const VariableMap* env_{};
};

/// Adds each builtin that has a value, and that `environment` lacks.
void export_builtins(const Builtins& builtins, std::map<std::string, std::string>& environment);

}  // namespace consul_sync::jobspec
