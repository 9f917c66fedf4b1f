#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "config/hcl/diagnostic.h"
#include "config/input/options.h"

namespace consul_sync::input {

struct Finding {
  hcl::Diagnostic diagnostic{};
  /// The file or directory that it is about, even if the diagnostic has no position. Empty if there is none.
  std::string file{};
};

struct Validation {
  /// Each mistake once: file by file, and within a file in the order of their positions.
  std::vector<Finding> findings{};
  // These two also count the findings that were left out because one file has too many.
  std::size_t errors{};
  std::size_t warnings{};
  std::size_t files_checked{};
  std::size_t files_skipped{};  ///< Files in directories that are neither jobs nor definitions.
  std::size_t services{};
};

/// Checks files, and all the inputs in directories and their subdirectories, as they would be on any node.
/// Finding no input at all is one of the errors. This fails only if the options themselves are wrong.
Result<Validation> validate_paths(const std::vector<std::filesystem::path>& paths, const Options& options);

}  // namespace consul_sync::input
