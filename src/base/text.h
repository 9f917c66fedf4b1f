#pragma once

#include <string>
#include <string_view>

#include "consul_sync/types.h"

namespace consul_sync {

/// Text that is safe on a terminal or in a log line: control characters become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// `printable`, in double quotes, with quotes and backslashes escaped.
std::string in_quotes(std::string_view text);

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);

/// Whether Go's `unicode.IsPrint` holds throughout, which the agent demands of a URL's path.
bool is_printable(std::string_view text);

std::string lowercase(std::string_view ascii);

template <class Tag>
std::string printable(const Id<Tag>& id) {
  return printable(id.str());
}

}  // namespace consul_sync
