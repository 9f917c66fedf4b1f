#pragma once

#include <cstddef>

/// What an input may ask of us. Each is far above any real file, and is reached within a second.
namespace consul_sync::hcl::limits {

constexpr std::size_t source_bytes = std::size_t{32} << 20;
/// Expressions, attributes, blocks and template lines in a file; values in JSON or HCL1.
constexpr std::size_t source_elements = 2'000'000;
/// Blocks, brackets, templates and conditionals inside each other; collections inside a value.
constexpr std::size_t nesting = 200;
/// Expressions being evaluated at once, counted through every lazy value that they refer to.
constexpr std::size_t evaluation_depth = 1'000;
/// Expressions evaluated and elements visited, over all that shares one root `Scope`.
constexpr std::size_t evaluation_steps = 10'000'000;
/// Text and collections made, over all that shares one root `Scope`. Also the size of any one value.
constexpr std::size_t evaluation_bytes = std::size_t{128} << 20;
/// A number's magnitude lies between 2 to the minus this and 2 to this: about 1e1233.
constexpr long number_exponent = 4096;
constexpr std::size_t number_characters = 2'000;
/// Errors, and warnings, that one `Diagnostics` keeps. The rest are counted.
constexpr std::size_t diagnostics = 50;
/// Errors after which readers stop looking for more.
constexpr std::size_t errors_sought = 1'000;

}  // namespace consul_sync::hcl::limits
