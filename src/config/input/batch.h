#pragma once

#include <optional>
#include <span>
#include <vector>

#include "config/fields/ranges.h"
#include "config/input/input.h"
#include "config/input/parse.h"
#include "config/input/settings.h"

namespace consul_sync::input {

enum class Purpose {
  declare,   ///< The services are wanted, for this node.
  validate,  ///< Only the mistakes are wanted. Every group is placed, and no node, port or address is needed.
};

/// The outcome of loading one file, before its diagnostics are turned into text.
struct FileResult {
  Loaded loaded{};  ///< Has no warnings yet. It may be incomplete if `diagnostics` has errors.
  hcl::Diagnostics diagnostics{};
  Reads reads{};
  /// For `Purpose::validate` only: where each service was written, through all the workloads in order.
  /// Unset for a service that could not be read or rendered in full.
  std::vector<std::optional<fields::ServiceRanges>> ranges{};
};

struct BatchResult {
  std::vector<FileResult> files{};  ///< One for each input.
  std::vector<hcl::Diagnostic> unused_options{};
};

/// Loads the files of one run. They share their options, their variable files and their node.
BatchResult load_batch(std::span<const ParsedInput> inputs, const Options& options, Settings settings,
                       Purpose purpose);

/// Loads the inputs for `Purpose::declare`, and renders their diagnostics. See `load_all`.
std::vector<Result<Loaded>> load_parsed(std::span<const ParsedInput> inputs, const Options& options,
                                        std::vector<Reads>* reads = nullptr);

}  // namespace consul_sync::input
