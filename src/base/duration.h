#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "consul_sync/types.h"

namespace consul_sync {

/// Parses a duration in Go's syntax, which Consul and Nomad use: `1.5h`, `1m30s`, `-5ms`, `0`.
std::optional<Duration> parse_duration(std::string_view text);

/// Formats a duration as Go does: `1m30s`, `1h0m0s`, `500ms`.
std::string format_duration(Duration duration);

/// Returns `start + wait`, or `TimePoint::max()` if the sum would overflow.
inline TimePoint after(TimePoint start, Duration wait) {
  return wait >= TimePoint::max() - std::max(start, TimePoint{}) ? TimePoint::max() : start + wait;
}

}  // namespace consul_sync
