#pragma once

#include <variant>

#include "config/hcl/data.h"
#include "config/jobspec/job_file.h"

namespace consul_sync::input {

/// A job, or Consul's definitions.
using ParsedFile = std::variant<jobspec::JobFile, hcl::DataDocument>;

/// Tells a file's kind by its top-level keys. A file of neither kind is an error, and never "no services".
hcl::Outcome<ParsedFile> parse(const hcl::SourcePtr& source);

}  // namespace consul_sync::input
