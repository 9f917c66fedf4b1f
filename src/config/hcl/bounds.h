#pragma once

#include <cstddef>

/// Limits on the size of an input and on the work of evaluating it. Each is far above what a real file needs,
/// and low enough that an input which exceeds it is refused within a second.
namespace consul_sync::hcl::limits {

constexpr std::size_t source_bytes = std::size_t{32} << 20;
/// The number of expressions, attributes, blocks and template lines in a file, or of values in JSON or HCL1.
constexpr std::size_t source_elements = 2'000'000;
/// How deeply blocks, brackets, templates and conditionals may nest, and likewise collections in a value.
constexpr std::size_t nesting = 200;
/// How deeply evaluation may recurse, including through locals that refer to other locals.
constexpr std::size_t evaluation_depth = 1'000;
/// The number of expressions evaluated and elements visited, in total for a root `Scope` and its copies.
constexpr std::size_t evaluation_steps = 10'000'000;
/// The memory for strings and collections, in total for a root `Scope`. It also limits any single value.
constexpr std::size_t evaluation_bytes = std::size_t{128} << 20;
/// A number's magnitude must lie between 2^-4096 and 2^4096, which is about 1e1233.
constexpr long number_exponent = 4096;
constexpr std::size_t number_characters = 2'000;
/// How many errors, and how many warnings, one `Diagnostics` keeps. Further ones are only counted.
constexpr std::size_t diagnostics = 50;
/// Readers stop looking for errors once they have found this many.
constexpr std::size_t errors_before_stopping = 1'000;

}  // namespace consul_sync::hcl::limits
