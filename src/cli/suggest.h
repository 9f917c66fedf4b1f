#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/hcl/diagnostic.h"

namespace consul_sync::cli {

/// `; did you mean "--owner"?`, to end a message with, or "" if nothing known is near.
inline std::string did_you_mean(std::string_view given, const std::vector<std::string>& known) {
  const std::vector<std::string_view> names{known.begin(), known.end()};
  const auto hint = hcl::did_you_mean(given, names);
  return hint.empty() ? "" : "; " + hint;
}

}  // namespace consul_sync::cli
