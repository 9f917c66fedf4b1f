#include "base/host_port.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include <fmt/format.h>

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

  std::uint16_t port = 0;
  const auto [end, problem] = std::from_chars(after_host.begin() + 1, after_host.end(), port);
  if (!after_host.starts_with(':') || problem != std::errc{} || end != after_host.end()) return {};
  return HostPort{std::string{host}, port};
}

std::string host_and_port(std::string_view host, int port) {
  const bool bare_ipv6 = host.find(':') != std::string_view::npos && !host.starts_with('[');
  return bare_ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace consul_sync
