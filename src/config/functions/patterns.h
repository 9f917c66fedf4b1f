#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <re2/re2.h>

#include "config/hcl/function.h"

namespace consul_sync::functions {

/// Compiles `pattern` and charges the budget. An error is reported at the argument with index `argument`.
std::unique_ptr<RE2> compile_pattern(hcl::Call& call, std::size_t argument, const std::string& pattern);

/// Translates a glob, with `*`, `**`, `?`, `[a-z]` and `{a,b}`, into a regular expression.
std::string glob_to_pattern(std::string_view glob);

}  // namespace consul_sync::functions
