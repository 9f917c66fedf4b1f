#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/scope_flags.h"
#include "status/survey.h"

namespace consul_sync::cli {

/// The inputs of `status`. If no owner is given, it finds the owner that has registered their services.
class StatusInputs {
 public:
  /// Reads the inputs, and prints their warnings. The flags and the config must outlive the result.
  static Result<StatusInputs> read(const ScopeFlags& scope, const AgentConfig& config, Console& console);

  /// Reads the agent, and reports on the declared services, or on those of them that have one of the names.
  Result<status::Survey> survey(Target& target, const std::vector<std::string>& names,
                                const Console& console);

  /// The error of an input file that did not load, if there is one.
  [[nodiscard]] std::optional<Error> error() const;

 private:
  StatusInputs(const ScopeFlags& scope, const AgentConfig& config, Declared first);

  const Declared& declared_by_holder(const Observed& agent, const Console& console);

  const ScopeFlags& scope_;
  const AgentConfig& config_;
  Declared first_;  ///< With the given owner, the default one, or a placeholder.
  std::map<Owner, Result<Declared>> by_other_owner_;
};

}  // namespace consul_sync::cli
