#pragma once

#include <string>

namespace consul_sync::http {

/// Where a server listens.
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

}  // namespace consul_sync::http
