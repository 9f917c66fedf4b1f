#pragma once

#include <optional>
#include <string>

#include "base/http_url.h"
#include "consul_sync/result.h"

namespace consul_sync::probing {

struct ProxyServer {
  std::string scheme;  ///< In libcurl's words: `http`, `https` or `socks5h`.
  std::string login;   ///< `user:password`, or empty.
  std::string host;
  int port{};
};

/// `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, with the meaning that they have for an agent's checks. libcurl
/// would read them differently: it ignores `HTTP_PROXY` in capitals, obeys `ALL_PROXY`, knows no ports in
/// `NO_PROXY`, and sends requests for loopback to the proxy.
struct ProxyVariables {
  std::string http;
  std::string https;
  std::string exceptions;

  /// Reads this process's variables. A name in capitals comes before the same name in lowercase.
  static ProxyVariables from_environment();

  /// Returns nothing if the URL is reached directly.
  [[nodiscard]] Result<std::optional<ProxyServer>> proxy_for(const HttpUrl& url) const;
};

/// Whether the host is an IP address, and not a name.
bool is_ip_address(const std::string& host);

}  // namespace consul_sync::probing
