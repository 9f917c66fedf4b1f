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

/// What a job's functions tell the caller about the files that they look at.
struct FileObserver {
  std::function<void(const std::string& path)> on_file{};
  std::function<void()> on_unreadable{};
};

/// A job file that has been parsed, but not evaluated.
class JobFile {
 public:
  /// Both return nothing if the file is not a job.
  static std::optional<JobFile> from_native(hcl::SourcePtr source, hcl::Document document);
  static hcl::Outcome<std::optional<JobFile>> from_json(hcl::SourcePtr source, hcl::DataDocument json);

  /// False if the key `job` has a plain value, as it does in a file that sets a variable of that name.
  [[nodiscard]] bool has_job_block() const;
  [[nodiscard]] std::set<std::string> declared_variables() const;

  /// Evaluates the job and checks it by Nomad's rules. If there are errors, the result lacks the services and
  /// groups that have them. Functions such as `file()` look in `folder`.
  JobSpec read(const VariableInputs& variables, const std::filesystem::path& folder, FileObserver observer,
               hcl::Diagnostics& diagnostics) const;

 private:
  /// HCL in either syntax, or the JSON of Nomad's API.
  using Syntax = std::variant<hcl::Document, hcl::DataDocument>;

  JobFile(hcl::SourcePtr source, Syntax syntax) : source_(std::move(source)), syntax_(std::move(syntax)) {}

  hcl::SourcePtr source_;
  Syntax syntax_;
};

}  // namespace consul_sync::jobspec
