#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <re2/re2.h>

#include "config/hcl/function.h"

namespace consul_sync::functions {

/// Compiles `pattern`, which stems from the given argument, and pays for that.
std::unique_ptr<RE2> compile_pattern(hcl::Call& call, std::size_t argument, const std::string& pattern);

/// The regular expression for a pattern of paths, which has `*`, `**`, `?`, `[a-z]` and `{a,b}`.
std::string glob_to_pattern(std::string_view glob);

}  // namespace consul_sync::functions
