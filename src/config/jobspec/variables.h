#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/fields/fields.h"
#include "config/hcl/scope.h"

namespace consul_sync::jobspec {

/// The values given to a job's variables from outside it, weakest first.
struct VariableInputs {
  std::map<std::string, std::string> environment{};  ///< By name, without `NOMAD_VAR_`.
  std::vector<std::filesystem::path> files{};
  std::map<std::string, std::string> flags{};

  bool allow_undeclared{};
  /// Names that other jobs of the same run declare, and that this one therefore need not.
  std::set<std::string> declared_elsewhere{};
};

/// The names that a file's `variable` and `variables` blocks declare.
std::set<std::string> variable_names(const fields::Fields& file);

/// Gives each variable of `file` its value, and defines `var` and `local` in the scope that `file` stands in.
void define_variables(const fields::Fields& file, const VariableInputs& inputs, hcl::Scope& scope);

}  // namespace consul_sync::jobspec
