#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/fields/fields.h"
#include "config/fields/file.h"
#include "config/hcl/parse.h"
#include "config/hcl/scope.h"
#include "config/jobspec/wording.h"

namespace consul_sync::jobspec {

/// A parsed file of variables, or the reason why it cannot be used.
using VariableFile = hcl::Outcome<hcl::Document>;

std::vector<VariableFile> read_variable_files(const std::vector<std::filesystem::path>& files,
                                              fields::Streams streams);

/// The values that a file's variables get from outside the file.
struct VariableInputs {
  // Each of these three overrides those before it.
  std::map<std::string, std::string> environment{};  ///< By name, without `NOMAD_VAR_`.
  std::vector<VariableFile> files{};
  std::map<std::string, std::string> values{};

  bool allow_undeclared{};
  /// The names that any file of the same run declares. Setting one of these is not an error for the others.
  std::set<std::string> declared_elsewhere{};
  /// Makes a variable with no value a warning. Whatever depends on that variable is then left unchecked.
  bool allow_unset{};
  const Wording* wording{&library_wording()};
};

/// The names that a file's `variable` and `variables` blocks declare.
std::set<std::string> variable_names(const fields::Fields& file);

/// Gives each variable of `file` its value, and defines `var` and `local` in the file's scope. Messages call
/// the file `noun`. Returns whether `inputs` set any of the variables.
bool define_variables(const fields::Fields& file, std::string_view noun, const VariableInputs& inputs,
                      hcl::Scope& scope);

}  // namespace consul_sync::jobspec
