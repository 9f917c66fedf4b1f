#pragma once

#include <string>
#include <string_view>

#include "base/scanning.h"
#include "config/hcl/unicode.h"

namespace consul_sync::jobspec {

using hcl::unicode::is_ascii_alphanumeric;
using hcl::unicode::is_ascii_letter;

/// Returns the environment variable for a key or label. Every character but letters, digits and dots becomes
/// `_`.
inline std::string variable_name(std::string_view prefix, std::string_view key) {
  std::string name{prefix};
  for (const char c : key) name += is_ascii_alphanumeric(c) || c == '.' ? c : '_';
  return name;
}

}  // namespace consul_sync::jobspec
