#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::consul {

/// Where an agent listens.
struct Endpoint {
  enum class Scheme { http, https, unix_socket };

  Scheme scheme{};
  std::string host;  ///< An IPv6 address has no brackets. For a unix socket, this is its path.
  int port{};
  std::string prefix;  ///< Goes before every path.

  /// As a URL, for messages.
  [[nodiscard]] std::string str() const;
  /// Whether it is a unix socket or a loopback address.
  [[nodiscard]] bool is_local() const;
  bool operator==(const Endpoint&) const = default;
};

/// Reads an address as the `consul` command does.
Result<Endpoint> parse_endpoint(std::string_view address, bool use_tls);

/// Percent-encodes all but the unreserved characters, so that the text is one path segment or query value.
std::string escape(std::string_view text);

}  // namespace consul_sync::consul
