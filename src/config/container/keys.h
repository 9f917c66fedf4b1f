#pragma once

#include <map>
#include <string>
#include <string_view>

#include "config/container/container.h"

namespace consul_sync::container {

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

/// Returns the keys that apply to the port. The narrower key wins, and then a label wins over a variable.
Keys keys_for(const Container& container, Port port);

/// Returns null if the key is missing or empty. As in registrator, any other value counts as true.
const KeyValue* find_set(const Keys& keys, std::string_view key);

/// Returns an error that starts with the key's name as it was written. It never holds the value.
tl::unexpected<hcl::Diagnostic> bad_key(const Setting& setting, std::string_view what);

}  // namespace consul_sync::container
