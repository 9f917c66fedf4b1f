#pragma once

#include <filesystem>
#include <string>

#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "config/hcl/source.h"

namespace consul_sync::fields {

/// Creates a source whose diagnostics never quote a line that may hold a secret.
hcl::SourcePtr make_source(const std::filesystem::path& file, std::string text);

/// Whether a pipe, a device or standard input may be read. Reading one can block for ever.
enum class Streams { allowed, refused };

/// Reads a file, or standard input for `-`.
hcl::Outcome<hcl::SourcePtr> read_source(const std::filesystem::path& file,
                                         Streams streams = Streams::allowed);

/// Whether the error says that a file could not be read, so that a later attempt may succeed. An error about
/// a file's content has a position, and this kind has none.
inline bool is_read_failure(const hcl::Diagnostic& error) { return error.range.source == nullptr; }

/// Parses a configuration file as JSON if it starts with `{`, and otherwise as HCL1.
hcl::Outcome<hcl::DataDocument> parse_config(const hcl::SourcePtr& source);

/// The position to report for an error about the whole file.
inline hcl::Range start_of(const hcl::Source& source) { return source.range(0, 0); }

}  // namespace consul_sync::fields
