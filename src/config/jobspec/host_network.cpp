#include "config/jobspec/host_network.h"

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <arpa/inet.h>
#include <netinet/in.h>

#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

/// An IP address, and how many of its leading bits count.
struct IpRange {
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  bool is_ipv6{};
  unsigned prefix_bits{};

  [[nodiscard]] unsigned address_bits() const { return is_ipv6 ? 128 : 32; }
  [[nodiscard]] bool bit(unsigned index) const { return (bytes.at(index / 8) & (0x80U >> (index % 8))) != 0; }

  [[nodiscard]] bool contains(const IpRange& other) const {
    for (unsigned index = 0; index < prefix_bits; ++index) {
      if (bit(index) != other.bit(index)) return false;
    }
    return is_ipv6 == other.is_ipv6;
  }
};

std::optional<IpRange> parse_ip(const std::string& text) {
  IpRange ip{.is_ipv6 = text.find(':') != std::string::npos};
  if (inet_pton(ip.is_ipv6 ? AF_INET6 : AF_INET, text.c_str(), ip.bytes.data()) != 1) return {};
  ip.prefix_bits = ip.address_bits();
  return ip;
}

std::optional<IpRange> parse_cidr(const std::string& text) {
  const auto slash = text.find('/');
  if (slash == std::string::npos) return {};
  auto range = parse_ip(text.substr(0, slash));
  const auto bits = parse_number<unsigned>(std::string_view{text}.substr(slash + 1));
  if (!range || !bits || *bits > range->address_bits()) return {};
  range->prefix_bits = *bits;
  return range;
}

/// Of two addresses, the one with the lower rank is chosen.
std::pair<bool, bool> rank_of(const IpRange& ip) {
  return {parse_cidr(ip.is_ipv6 ? "fe80::/10" : "169.254.0.0/16")->contains(ip), ip.is_ipv6};
}

}  // namespace

bool is_cidr(const std::string& text) { return parse_cidr(text).has_value(); }

std::optional<std::string> address_in(const HostNetwork& network,
                                      std::span<const InterfaceAddress> candidates) {
  const auto range = parse_cidr(network.cidr);
  std::optional<std::string> chosen;
  for (const auto& [interface, address] : candidates) {
    const auto ip = parse_ip(address);
    if (!ip || (range && !range->contains(*ip))) continue;
    if (!network.interface.empty() && network.interface != interface) continue;
    if (!chosen || rank_of(*ip) < rank_of(*parse_ip(*chosen))) chosen = address;
  }
  if (!chosen && range && range->prefix_bits == range->address_bits())
    return network.cidr.substr(0, network.cidr.find('/'));
  return chosen;
}

}  // namespace consul_sync::jobspec
