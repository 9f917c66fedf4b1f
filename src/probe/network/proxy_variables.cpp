#include "probe/network/proxy_variables.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/environment.h"
#include "base/host_port.h"
#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync::probing {
namespace {

/// Returns the 4 or 16 bytes of an IP address, or none if the text is no address.
std::vector<unsigned char> bytes_of_address(const std::string& text) {
  const bool is_v6 = looks_like_ipv6(text);
  std::vector<unsigned char> bytes(is_v6 ? sizeof(in6_addr) : sizeof(in_addr));
  if (inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) bytes.clear();
  return bytes;
}

/// `network` is written as in `10.0.0.0/8`.
bool is_in_network(const std::vector<unsigned char>& address, std::string_view network) {
  const auto slash = network.find('/');
  const auto prefix = bytes_of_address(std::string{network.substr(0, slash)});
  const auto bits = parse_number<std::size_t>(network.substr(slash + 1));
  if (address.empty() || prefix.size() != address.size() || !bits || *bits > 8 * prefix.size()) return false;
  for (std::size_t bit = 0; bit < *bits; ++bit) {
    if (((address[bit / 8] ^ prefix[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

/// An exception is `*`, a network, an address, a domain with its subdomains, or `.domain` for the subdomains
/// alone. The last three may have a port.
bool is_excepted_by(std::string_view exception, const std::string& host, int port) {
  if (exception == "*") return true;
  const auto address = bytes_of_address(host);
  if (exception.find('/') != std::string_view::npos) return is_in_network(address, exception);
  const auto entry = parse_host_port(exception.starts_with("*.") ? exception.substr(1) : exception);
  if (!entry || entry->host.empty() || entry->port.value_or(port) != port) return false;
  if (!address.empty()) return address == bytes_of_address(entry->host);
  if (entry->host.starts_with('.')) return host.ends_with(entry->host);
  return host == entry->host || host.ends_with('.' + entry->host);
}

std::optional<ProxyServer> parse_proxy(std::string_view text) {
  const auto scheme_end = text.find("://");
  const auto scheme = scheme_end == text.npos ? "http" : lowercase(text.substr(0, scheme_end));
  if (scheme_end != text.npos) text.remove_prefix(scheme_end + 3);
  const bool is_socks = scheme == "socks5" || scheme == "socks5h";
  const auto url = HttpUrl::parse(fmt::format("{}://{}", is_socks ? "http" : scheme, text));
  if (!url) return {};
  if (!is_socks) return ProxyServer{scheme, url->login, url->host, url->port};
  constexpr int usual_socks_port = 1080;
  const bool has_port = text.find(host_and_port(url->host, url->port)) != text.npos;
  return ProxyServer{"socks5h", url->login, url->host, has_port ? url->port : usual_socks_port};
}

std::string proxy_variable(const std::string& name) {
  const auto value = environment_variable(name);
  return value.empty() ? environment_variable(lowercase(name)) : value;
}

}  // namespace

ProxyVariables ProxyVariables::from_environment() {
  return {proxy_variable("HTTP_PROXY"), proxy_variable("HTTPS_PROXY"), proxy_variable("NO_PROXY")};
}

Result<std::optional<ProxyServer>> ProxyVariables::proxy_for(const HttpUrl& url) const {
  const auto& chosen = url.is_https ? https : http;
  if (chosen.empty()) return std::nullopt;
  const auto host = lowercase(url.host);
  const auto all_exceptions = "localhost,127.0.0.0/8,::1," + lowercase(exceptions);
  const auto excepts = [&](std::string_view entry) { return is_excepted_by(trimmed(entry), host, url.port); };
  if (std::ranges::any_of(split(all_exceptions, ','), excepts)) return std::nullopt;
  if (auto proxy = parse_proxy(chosen)) return proxy;
  // The value is not quoted, because it may hold a password.
  return fail(Error::Kind::invalid,
              fmt::format("{} must have the form http://HOST:PORT, or start with https:// or socks5://",
                          url.is_https ? "HTTPS_PROXY" : "HTTP_PROXY"));
}

bool is_ip_address(const std::string& host) {
  return !bytes_of_address(host.substr(0, host.find('%'))).empty();  // An IPv6 address may have a zone.
}

}  // namespace consul_sync::probing
