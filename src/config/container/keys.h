#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/container/container.h"
#include "config/container/settings.h"

namespace consul_sync::container {

inline constexpr std::string_view key_prefix = "SERVICE_";
inline constexpr std::string_view role_prefix = "role_";

// These two are about the whole container. They are never read from variables, because applications have
// variables with such names.
inline constexpr std::string_view port_label = "SERVICE_PORT";
inline constexpr std::string_view network_label = "SERVICE_NETWORK";

/// One `SERVICE_*` label or variable.
struct Key {
  /// Which ports it is for, from the widest to the narrowest.
  enum class Scope { every_port, range, port, port_and_protocol };

  const Setting* setting{};
  bool is_label{};
  std::string name{};  ///< In lowercase, without `SERVICE_` and the port: `name`, `check_http`.
  Scope scope{};
  Port first_port{};
  int last_port{};

  [[nodiscard]] const std::string& text() const { return setting->value; }
  [[nodiscard]] bool is_for_one_port() const { return scope >= Scope::port; }
  [[nodiscard]] bool applies_to(Port port) const;
  /// Whether it says how to register the service. Every other key becomes meta.
  [[nodiscard]] bool is_instruction() const;
  /// Whether it declares a role, as `SERVICE_ROLE_PRIMARY=8008/primary` does. A key such as
  /// `SERVICE_ROLE_ARN`, whose value has no such form, is meta.
  [[nodiscard]] bool declares_role() const;
  /// Whether it shows that the container's owner expects a service.
  [[nodiscard]] bool asks_for_service() const;
};

/// Returns the variables and then the labels. A variable that would become meta is left out, unless the
/// settings allow that.
std::vector<Key> read_keys(const Container& container, const Settings& settings);

/// The keys of one port, by name.
using Keys = std::map<std::string, Key, std::less<>>;

/// The narrower key wins, and then a label wins over a variable.
Keys keys_for(std::span<const Key> all, Port port);

/// Returns null if the key is missing or empty.
const Key* find_set(const Keys& keys, std::string_view name);

/// Reads a key that turns something on. Every value does, except `false`, `no`, `off` and `0`. Returns
/// nothing if the key is not set.
std::optional<bool> read_switch(const Keys& keys, std::string_view name);

/// Returns an error that starts with the key's name as it was written. It never holds the value.
tl::unexpected<hcl::Diagnostic> bad_key(const Setting& setting, std::string_view what);

}  // namespace consul_sync::container
