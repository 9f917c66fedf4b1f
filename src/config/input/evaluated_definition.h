#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "config/definition/read.h"
#include "config/hcl/parse.h"
#include "config/jobspec/job_file.h"

namespace consul_sync::input {

/// Whether a top-level block of this type makes a definition file an `EvaluatedDefinition`.
bool asks_for_evaluation(std::string_view block_type);

/// A definition file that has variables, locals or dynamic blocks. It has been parsed, and is evaluated as a
/// job is each time that it is read.
class EvaluatedDefinition {
 public:
  /// Returns nothing for a file that has none of those blocks at its top level, or no services or checks.
  static std::optional<EvaluatedDefinition> from_native(hcl::SourcePtr source, hcl::Document document);

  [[nodiscard]] std::set<std::string> declared_variables() const;

  struct Reading {
    definition::Contents contents{};
    bool is_set_from_outside{};  ///< Whether any variable got its value from outside the file.
  };
  /// Functions such as `file()` look in `folder`.
  Reading read(const jobspec::VariableInputs& variables, const std::filesystem::path& folder,
               jobspec::FileObserver observer, WorkloadId id, definition::Ids ids,
               hcl::Diagnostics& diagnostics) const;

 private:
  EvaluatedDefinition(hcl::SourcePtr source, hcl::Document document)
      : source_(std::move(source)), document_(std::move(document)) {}

  hcl::SourcePtr source_;
  hcl::Document document_;
};

}  // namespace consul_sync::input
