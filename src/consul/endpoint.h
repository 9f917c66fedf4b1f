#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::consul {

/// Where an agent listens.
struct Endpoint {
  enum class Scheme { http, https, unix_socket };

  Scheme scheme{};
  std::string host;  ///< Without brackets; or the socket's path.
  int port{};
  std::string prefix;  ///< Goes before every path.

  /// As a URL, for messages.
  [[nodiscard]] std::string str() const;
  /// A socket or loopback.
  [[nodiscard]] bool is_local() const;
  bool operator==(const Endpoint&) const = default;
};

/// Reads an address as the `consul` command does.
Result<Endpoint> parse_endpoint(std::string_view address, bool use_tls);

/// Percent-encodes all but the unreserved characters, so that the text is one path segment or query value.
std::string escape(std::string_view text);

}  // namespace consul_sync::consul
