#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/hcl/diagnostic.h"

namespace consul_sync::cli {

/// Returns an ending for a message, such as `; did you mean "--owner"?`, or "" if no known word is similar.
inline std::string did_you_mean(std::string_view given, const std::vector<std::string>& known) {
  const std::vector<std::string_view> names{known.begin(), known.end()};
  const auto hint = hcl::did_you_mean(given, names);
  return hint.empty() ? "" : "; " + hint;
}

}  // namespace consul_sync::cli
