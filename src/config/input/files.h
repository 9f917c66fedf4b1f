#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/hcl/diagnostic.h"

namespace consul_sync::input {

/// The visible entries of one directory that matter to us. Each list is sorted.
struct Listing {
  /// The `*.hcl`, `*.nomad`, `*.job` and `*.json` files. A link that leads nowhere is listed too, so that it
  /// is an error, and not a deleted file whose services should be removed.
  std::vector<std::filesystem::path> files{};
  /// Pipes, sockets and devices with such names. Reading one could block for ever.
  std::vector<std::filesystem::path> special_files{};
  std::vector<std::filesystem::path> directories{};  ///< Without links to directories.
};

bool has_input_extension(const std::filesystem::path& file);

/// Returns the name by which the services of this file are marked.
std::string source_name(const std::filesystem::path& file);

hcl::Outcome<Listing> list_directory(const std::filesystem::path& directory);

/// The warning for one of `Listing::special_files`.
hcl::Diagnostic skipped_special_file(const std::filesystem::path& file);

/// Returns the directory that holds a file, spelt the same way however the file was named.
std::filesystem::path directory_of(const std::filesystem::path& file);

}  // namespace consul_sync::input
