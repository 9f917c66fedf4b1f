#include "base/host_port.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync {

std::optional<HostPort> parse_host_port(std::string_view text) {
  auto host = text;
  std::string_view after_host;
  if (text.starts_with('[')) {
    const auto closing = text.find(']');
    if (closing == std::string_view::npos) return {};
    host = text.substr(1, closing - 1);
    after_host = text.substr(closing + 1);
  } else if (std::ranges::count(text, ':') == 1) {
    host = text.substr(0, text.find(':'));
    after_host = text.substr(host.size());
  }
  if (host.find_first_of("[]") != std::string_view::npos) return {};
  if (after_host.empty()) return HostPort{std::string{host}, {}};

  const auto port = parse_number<std::uint16_t>(after_host.substr(1));
  if (!after_host.starts_with(':') || !port) return {};
  return HostPort{std::string{host}, *port};
}

std::optional<int> parse_port(std::string_view text) {
  const auto number = parse_number<int>(text);
  return number && *number >= 1 && *number <= highest_port ? number : std::nullopt;
}

bool is_reachable_host(const std::string& text) {
  using Bytes = std::array<unsigned char, sizeof(in6_addr)>;
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') ||
           std::string_view{".-_:"}.find(c) != std::string_view::npos;
  };
  if (!std::ranges::all_of(text, is_allowed)) return false;
  Bytes bytes{};
  if (inet_pton(AF_INET, text.c_str(), bytes.data()) == 1 ||
      inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1)
    return bytes != Bytes{};
  return std::ranges::any_of(text, is_letter) && text.find(':') == std::string::npos;
}

bool is_loopback(const std::string& host) {
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1)
    return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "::1" || lowercase(host) == "localhost";
}

std::string host_and_port(std::string_view host, int port) {
  const bool bare_ipv6 = looks_like_ipv6(host) && !host.starts_with('[');
  return bare_ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace consul_sync
