#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace consul_sync {

inline constexpr int highest_port = 65535;
inline constexpr const char* loopback = "127.0.0.1";

struct HostPort {
  std::string host;  ///< May be empty, as in `:8500`. An IPv6 address has no brackets.
  std::optional<int> port;
  bool operator==(const HostPort&) const = default;
};

/// Splits `host`, `host:port`, `[v6]` or `[v6]:port`. An IPv6 address without brackets is a host with no
/// port. Returns nothing if the brackets do not match, or if the port is not a number from 0 to 65535.
/// The caller decides which hosts it accepts, and whether a port is required.
std::optional<HostPort> parse_host_port(std::string_view text);

/// Reads a number from 1 to 65535.
std::optional<int> parse_port(std::string_view text);

/// Whether the text is a host name, or an IP address other than the wildcard. It has no port or brackets.
bool is_reachable_host(const std::string& text);

/// Whether the text is `localhost` or a loopback address.
bool is_loopback(const std::string& host);

/// Returns `host:port`, with brackets round an IPv6 address.
std::string host_and_port(std::string_view host, int port);

/// Tells an IPv6 address from an IPv4 address or a name. The text has no port.
inline bool looks_like_ipv6(std::string_view host) { return host.find(':') != host.npos; }

}  // namespace consul_sync
