#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace consul_sync::functions {

struct Timestamp {
  std::chrono::sys_seconds local;  ///< The wall-clock time in `zone`.
  std::chrono::nanoseconds fraction;
  std::chrono::minutes zone;

  [[nodiscard]] bool is_after(const Timestamp& other) const;
};

/// Parses an RFC 3339 time, such as `2024-01-31T09:30:00.5+01:00`.
std::optional<Timestamp> parse_timestamp(std::string_view text);

}  // namespace consul_sync::functions
