#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <variant>

#include "config/hcl/parse.h"
#include "config/jobspec/spec.h"
#include "config/jobspec/variables.h"

namespace consul_sync::jobspec {

/// A job file whose syntax is sound, and of which nothing is evaluated yet.
class JobFile {
 public:
  /// Each gives nothing if the file is not a job.
  static std::optional<JobFile> from_native(hcl::SourcePtr source, hcl::Document document);
  static hcl::Outcome<std::optional<JobFile>> from_json(hcl::SourcePtr source, hcl::DataDocument json);

  [[nodiscard]] std::set<std::string> declared_variables() const;

  /// Evaluates the job and checks it by Nomad's rules. The result is sound unless `diagnostics` has errors.
  /// Functions look for files in `folder`, and tell `on_file` of each.
  JobSpec read(const VariableInputs& variables, const std::filesystem::path& folder,
               std::function<void(const std::string&)> on_file, hcl::Diagnostics& diagnostics) const;

 private:
  /// HCL in either syntax, or the JSON of Nomad's API.
  using Syntax = std::variant<hcl::Document, hcl::DataDocument>;

  JobFile(hcl::SourcePtr source, Syntax syntax) : source_(std::move(source)), syntax_(std::move(syntax)) {}

  hcl::SourcePtr source_;
  Syntax syntax_;
};

}  // namespace consul_sync::jobspec
