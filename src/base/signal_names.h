#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace consul_sync {

/// Returns a name such as `SIGTERM`.
std::string signal_name(int number);

/// Reads a name such as `SIGTERM`, in any case.
std::optional<int> signal_named(std::string_view name);

/// Reads a signal as container engines write it: `SIGTERM`, `TERM`, `15` or `SIGRTMIN+3`.
std::optional<int> parse_signal(std::string_view text);

}  // namespace consul_sync
