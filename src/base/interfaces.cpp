#include "base/interfaces.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <utility>

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>

#include "base/host_port.h"
#include "base/scanning.h"

namespace consul_sync {
namespace {

std::string ip_text(const sockaddr& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.sa_family == AF_INET)
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in&>(address).sin_addr, text.data(), text.size());
  if (address.sa_family == AF_INET6)
    inet_ntop(AF_INET6, &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr, text.data(), text.size());
  return text.data();
}

/// One of the kernel's routing tables, and the numbers of its columns.
struct RouteTable {
  const char* file;
  std::size_t interface;
  std::size_t mask;
  std::size_t metric;
  bool is_ipv6;
};

constexpr std::array<RouteTable, 2> route_tables{
    {{"/proc/net/route", 0, 7, 6, false}, {"/proc/net/ipv6_route", 9, 1, 5, true}}};

/// Returns the interfaces that have a default route, by the route's metric.
std::multimap<std::uint64_t, std::string> default_routes_in(const RouteTable& table) {
  std::multimap<std::uint64_t, std::string> routes;
  std::ifstream file{table.file};
  for (std::string line; std::getline(file, line);) {
    std::istringstream words{line};
    const std::vector<std::string> columns(std::istream_iterator<std::string>{words}, {});
    if (parse_number<int>(columns.at(table.mask)) != 0) continue;
    routes.emplace(std::stoull(columns.at(table.metric), nullptr, table.is_ipv6 ? 16 : 10),
                   columns.at(table.interface));
  }
  return routes;
}

}  // namespace

std::vector<InterfaceAddress> addresses_of_this_host() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> list{first, &freeifaddrs};
  std::vector<InterfaceAddress> addresses;
  for (const auto* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || (each->ifa_flags & IFF_UP) == 0) continue;
    // A further address of eth0 may be listed under a label such as eth0:1.
    if (auto text = ip_text(*each->ifa_addr); !text.empty())
      addresses.push_back({std::string{split(each->ifa_name, ':').front()}, std::move(text)});
  }
  return addresses;
}

std::optional<std::string> default_route_address() {
  const auto addresses = addresses_of_this_host();
  for (const auto& table : route_tables) {
    for (const auto& [metric, routed] : default_routes_in(table)) {
      for (const auto& [interface, address] : addresses) {
        if (interface == routed && looks_like_ipv6(address) == table.is_ipv6 && !is_loopback(address) &&
            !address.starts_with("fe80:"))
          return address;
      }
    }
  }
  return {};
}

Result<std::vector<std::string>> system_addresses_of(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int problem = getaddrinfo(name.c_str(), nullptr, &hints, &first); problem != 0)
    return fail(Error::Kind::unreachable, std::string{"cannot resolve the name: "} + gai_strerror(problem));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> list{first, &freeaddrinfo};
  std::vector<std::string> addresses;
  for (const auto* each = first; each != nullptr; each = each->ai_next)
    addresses.push_back(ip_text(*each->ai_addr));
  return addresses;
}

bool is_this_host(const std::string& host) {
  const auto own = addresses_of_this_host();
  return std::ranges::any_of(
      system_addresses_of(host).value_or(std::vector<std::string>{}), [&](const auto& address) {
        return is_loopback(address) || std::ranges::count(own, address, &InterfaceAddress::address) > 0;
      });
}

}  // namespace consul_sync
