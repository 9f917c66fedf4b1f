#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include "config/fields/file.h"
#include "config/hcl/data.h"
#include "config/input/evaluated_definition.h"
#include "config/jobspec/job_file.h"

namespace consul_sync::input {

/// What `docker inspect` prints: one container, or a list of them.
struct InspectOutput {
  hcl::DataDocument document;
};

/// A job, definitions as Consul reads them, definitions with variables, or containers.
using ParsedFile = std::variant<jobspec::JobFile, hcl::DataDocument, EvaluatedDefinition, InspectOutput>;

struct ParsedInput {
  std::filesystem::path file;
  hcl::SourcePtr source;  ///< Null if the file could not be read.
  hcl::Outcome<ParsedFile> parsed;

  [[nodiscard]] const jobspec::JobFile* job() const {
    return parsed ? std::get_if<jobspec::JobFile>(&*parsed) : nullptr;
  }
  [[nodiscard]] const hcl::DataDocument* definitions() const {
    return parsed ? std::get_if<hcl::DataDocument>(&*parsed) : nullptr;
  }
  [[nodiscard]] const EvaluatedDefinition* evaluated() const {
    return parsed ? std::get_if<EvaluatedDefinition>(&*parsed) : nullptr;
  }
  [[nodiscard]] bool has_definitions() const { return definitions() != nullptr || evaluated() != nullptr; }
  [[nodiscard]] const InspectOutput* containers() const {
    return parsed ? std::get_if<InspectOutput>(&*parsed) : nullptr;
  }
};

/// Both tell a file's kind by its top-level keys. A file of no known kind is an error, never "no services".
ParsedInput read_input(const std::filesystem::path& file, fields::Streams streams);
ParsedInput parse_input(const std::filesystem::path& file, std::string text);

/// The error for a file that needed more memory than the process may use. It counts as a read failure.
hcl::Diagnostic out_of_memory(const std::filesystem::path& file);

}  // namespace consul_sync::input
