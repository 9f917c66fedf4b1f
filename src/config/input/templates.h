#pragma once

#include <string_view>

#include "config/input/parse.h"

// A repository may hold templates, which another tool turns into jobs or definitions.

namespace consul_sync::input {

/// Whether the text has a placeholder, such as `{{ name }}` or `${name}`.
bool has_placeholder(std::string_view text);

/// Whether a placeholder in the file is the likely cause of this error.
bool is_caused_by_placeholder(const hcl::Diagnostic& error, const ParsedInput& input);

}  // namespace consul_sync::input
