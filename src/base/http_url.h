#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace consul_sync {

inline int usual_port(bool is_https) { return is_https ? 443 : 80; }

/// An `http` or `https` URL, in the parts that a request needs.
struct HttpUrl {
  bool is_https{};
  std::string login;  ///< `user:password`, or empty.
  std::string host;   ///< An IPv6 address has no brackets.
  int port{};
  /// The path and the query, with each space, control character and non-ASCII byte escaped.
  std::string target;

  /// Returns nothing unless the text has one of the two schemes, a host, and a valid port or none.
  static std::optional<HttpUrl> parse(std::string_view text);

  /// The host, with the port unless that is the scheme's usual one.
  [[nodiscard]] std::string authority() const;
  /// The scheme and the authority.
  [[nodiscard]] std::string origin() const;
  /// The URL for a message. It leaves out the login and the query, which may hold a credential.
  [[nodiscard]] std::string str() const;
};

/// Drops the fragment of a URL or of a part of one, and escapes each space, control character and non-ASCII
/// byte.
std::string escaped_for_url(std::string_view text);

}  // namespace consul_sync
