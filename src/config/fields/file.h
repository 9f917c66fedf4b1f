#pragma once

#include <filesystem>
#include <string>

#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "config/hcl/source.h"

namespace consul_sync::fields {

/// A source of which no line that may hold a secret is ever quoted.
hcl::SourcePtr make_source(const std::filesystem::path& file, std::string text);

/// Reads a file, or standard input for `-`.
hcl::Outcome<hcl::SourcePtr> read_source(const std::filesystem::path& file);

/// A configuration file: JSON if it starts with `{`, else HCL1.
hcl::Outcome<hcl::DataDocument> parse_config(const hcl::SourcePtr& source);

/// Where to point at a fault of the file as a whole.
inline hcl::Range start_of(const hcl::Source& source) { return source.range(0, 0); }

}  // namespace consul_sync::fields
