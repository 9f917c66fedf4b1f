#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "config/container/container.h"
#include "config/container/settings.h"

namespace consul_sync::container {

inline constexpr std::string_view key_prefix = "SERVICE_";
inline constexpr std::string_view role_prefix = "role_";

/// The value that a `SERVICE_*` label or variable gives to one port.
struct KeyValue {
  const Setting* setting{};
  bool is_for_this_port{};  ///< It was written as `SERVICE_80_...`, and not for every port.

  [[nodiscard]] const std::string& text() const { return setting->value; }
};

/// The key is in lowercase, without `SERVICE_` and the port: `name`, `check_http`.
using Keys = std::map<std::string, KeyValue, std::less<>>;

/// Whether the key says how to register the service. Every other key becomes meta.
bool is_instruction(std::string_view key);

/// Whether the key declares a role, as `SERVICE_ROLE_PRIMARY=8008/primary` does. A key such as
/// `SERVICE_ROLE_ARN`, whose value has no such form, is meta.
bool declares_role(std::string_view key, const KeyValue& value);

/// Returns the keys that apply to the port. The narrower key wins, and then a label wins over a variable.
/// A variable that would become meta is left out, unless the settings allow that.
Keys keys_for(const Container& container, Port port, const Settings& settings);

/// Returns null if the key is missing or empty.
const KeyValue* find_set(const Keys& keys, std::string_view key);

/// Reads a key that turns something on. Every value does, except `false`, `no`, `off` and `0`. Returns
/// nothing if the key is not set.
std::optional<bool> read_switch(const Keys& keys, std::string_view key);

/// Returns an error that starts with the key's name as it was written. It never holds the value.
tl::unexpected<hcl::Diagnostic> bad_key(const Setting& setting, std::string_view what);

}  // namespace consul_sync::container
