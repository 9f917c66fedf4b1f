#pragma once

#include <string>
#include <string_view>

#include "consul_sync/workload.h"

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

/// `host:port`, with brackets round an IPv6 address.
std::string host_and_port(std::string_view host, int port);

/// `"web" (ID)`: how messages name a service.
std::string describe(const Service& service);

template <class Tag>
std::string printable(const Id<Tag>& id) {
  return printable(id.str());
}

}  // namespace consul_sync
