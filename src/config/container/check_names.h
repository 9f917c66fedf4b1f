#pragma once

#include <optional>
#include <string>
#include <string_view>

// The names of the keys that make a check. They are in lowercase, without `SERVICE_` and the port.

namespace consul_sync::container {

inline constexpr std::string_view header_prefix = "header_";

/// `check_2_http` is the setting `http` of group 2. The plain keys are group 1.
struct CheckKey {
  int group{};
  std::string setting;
};

/// Returns nothing unless the name is that of a check's setting.
std::optional<CheckKey> parse_check_key(std::string_view name);

/// If the name is a near miss of a check's key, returns that key as a user would write it: `CHECK_HTTP`.
std::optional<std::string> meant_check_key(std::string_view name);

}  // namespace consul_sync::container
