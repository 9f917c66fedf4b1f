#pragma once

#include <cstdlib>
#include <string>

namespace consul_sync {

/// Returns "" for a variable that is not set.
inline std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

}  // namespace consul_sync
