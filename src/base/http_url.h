#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace consul_sync {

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

  /// Returns the URL that a redirect from this one leads to.
  [[nodiscard]] std::optional<HttpUrl> follow(std::string_view location) const;

  /// The host, with the port unless that is the scheme's usual one.
  [[nodiscard]] std::string authority() const;
  /// The URL for a message. It leaves out the login and the query, which may hold a credential.
  [[nodiscard]] std::string str() const;
};

}  // namespace consul_sync
