#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "consul_sync/types.h"

namespace consul_sync {

/// Makes text safe for a terminal or a log line, by turning control characters into escapes such as `\x1b`.
std::string printable(std::string_view text);

/// Like `printable`, but adds double quotes, and also escapes quotes and backslashes.
std::string in_quotes(std::string_view text);

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);

/// Whether every character passes Go's `unicode.IsPrint`. The Consul agent requires that of a URL's path.
bool is_printable(std::string_view text);

std::string lowercase(std::string_view ascii);

/// Reads a boolean as programs in Go take it: `true`, `t`, `1`, `false`, `f` or `0`, here in any case.
std::optional<bool> parse_boolean(std::string_view text);

template <class Tag>
std::string printable(const Id<Tag>& id) {
  return printable(id.str());
}

}  // namespace consul_sync
