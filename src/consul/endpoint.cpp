#include "consul/endpoint.h"

#include <algorithm>

#include <fmt/format.h>
#include <sys/un.h>

#include "base/encodings.h"
#include "base/host_port.h"
#include "base/http_url.h"
#include "base/text.h"

namespace consul_sync::consul {
namespace {

using http::Endpoint;

bool is_unreserved(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_' ||
         c == '.' || c == '~';
}

bool consists_of(std::string_view text, std::string_view besides_unreserved) {
  return std::ranges::all_of(
      text, [&](char c) { return is_unreserved(c) || besides_unreserved.find(c) != std::string_view::npos; });
}

// Reads `host:port` into the endpoint. Returns what is wrong with it, or "".
std::string_view read_authority(std::string_view authority, Endpoint& endpoint) {
  constexpr std::string_view bad_host =
      "its host is not a name, an IPv4 address or an IPv6 address in brackets";
  constexpr std::string_view bad_port = "its port is not a number from 1 to 65535";
  const auto parsed = parse_host_port(authority);
  if (!parsed) return parse_host_port(authority.substr(0, authority.rfind(':'))) ? bad_port : bad_host;
  if (!consists_of(parsed->host, authority.starts_with('[') ? ":%" : "")) return bad_host;
  if (parsed->host.empty() && !parsed->port) return "it has no host";
  if (parsed->port == 0) return bad_port;
  endpoint.host = parsed->host.empty() ? "127.0.0.1" : parsed->host;
  endpoint.port = parsed->port.value_or(usual_port(endpoint.scheme == Endpoint::Scheme::https));
  return "";
}

}  // namespace

Result<http::Endpoint> parse_endpoint(std::string_view address, bool use_tls) {
  const auto refuse = [&](std::string_view reason) {
    // Such an address may hold a password or a token.
    const bool may_hold_secret = address.find_first_of("@?") != std::string_view::npos;
    return fail(
        Error::Kind::invalid,
        fmt::format("cannot use the Consul address{}: {}; write host:port, https://host:port or unix:///path",
                    may_hold_secret ? "" : " " + in_quotes(address), reason));
  };
  const auto separator = address.find("://");
  const auto scheme = separator == std::string_view::npos ? "http" : address.substr(0, separator);
  const auto rest = separator == std::string_view::npos ? address : address.substr(separator + 3);

  if (scheme == "unix") {
    if (rest.empty() || rest.size() >= sizeof(sockaddr_un::sun_path))
      return refuse("its path is empty or too long for a socket");
    return Endpoint{.scheme = Endpoint::Scheme::unix_socket, .host = std::string{rest}};
  }
  if (scheme != "http" && scheme != "https") return refuse("its scheme is unknown");

  Endpoint endpoint{.scheme =
                        use_tls || scheme == "https" ? Endpoint::Scheme::https : Endpoint::Scheme::http};
  const auto authority = rest.substr(0, rest.find('/'));
  if (const auto problem = read_authority(authority, endpoint); !problem.empty()) return refuse(problem);
  const auto path = rest.substr(authority.size());
  if (!consists_of(path, "/%")) return refuse("its path holds a character that needs escaping");
  endpoint.prefix = path.substr(0, path.find_last_not_of('/') + 1);
  return endpoint;
}

std::string escape(std::string_view text) {
  // Dots alone would make a dot segment, which a proxy on the way might resolve.
  const bool only_dots = text.find_first_not_of('.') == std::string_view::npos;
  return percent_encoded(text, [&](char c) { return is_unreserved(c) && !only_dots; });
}

}  // namespace consul_sync::consul
