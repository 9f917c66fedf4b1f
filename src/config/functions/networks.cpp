#include <algorithm>
#include <array>
#include <utility>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/scanning.h"
#include "config/functions/families.h"

namespace consul_sync::functions {
namespace {

using Address = __uint128_t;

constexpr Address low_bits(std::int64_t count) {
  return count >= 128 ? ~Address{} : (Address{1} << count) - 1;
}

struct Network {
  Address first;
  std::int64_t prefix;
  std::int64_t width;  // 32 or 128

  [[nodiscard]] Address host_mask() const { return low_bits(width - prefix); }
  [[nodiscard]] Address last() const { return first | host_mask(); }
};

Network network_argument(Call& call) {
  call.budget().spend(20);
  const auto& text = call.string(0);
  const auto slash = text.find('/');
  const bool is_v6 = text.find(':') != text.npos;
  std::array<unsigned char, 16> bytes{};
  Network network{.width = is_v6 ? 128 : 32};
  const auto prefix = parse_number<unsigned>(text.substr(slash + 1));
  if (slash == text.npos || !prefix || *prefix > network.width || text.find('\0') != text.npos ||
      inet_pton(is_v6 ? AF_INET6 : AF_INET, text.substr(0, slash).c_str(), bytes.data()) != 1) {
    call.fail(0, "expected a network such as 10.0.0.0/8");
  }
  for (const auto byte : std::span{bytes}.first(network.width / 8)) network.first = network.first << 8 | byte;
  network.prefix = *prefix;
  network.first &= ~network.host_mask();
  return network;
}

std::string address_text(Address address, std::int64_t width) {
  std::array<unsigned char, 16> bytes{};
  for (auto i = width / 8; i-- > 0; address >>= 8) bytes.at(i) = static_cast<unsigned char>(address);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(width == 32 ? AF_INET : AF_INET6, bytes.data(), text.data(), text.size());
}

Value network_text(Call& call, const Network& network) {
  call.budget().spend(20);
  return call.budget().text(fmt::format("{}/{}", address_text(network.first, network.width), network.prefix));
}

// Returns the first subnet of `network`. The call's `argument` says how many bits to add to the prefix.
Network extended(Call& call, Network network, std::size_t argument, std::int64_t fewest) {
  const auto most = std::min<std::int64_t>(32, network.width - network.prefix);
  const auto bits = call.integer(argument);
  if (bits < fewest || bits > most)
    call.fail(argument, fmt::format("this prefix can be extended by {} to {} bits", fewest, most));
  network.prefix += bits;
  return network;
}

}  // namespace

// A negative number counts back from the end.
Value cidrhost(Call& call) {
  const auto network = network_argument(call);
  const auto number = call.integer(1);
  const auto distance = static_cast<Address>(number < 0 ? -(number + 1) : number);
  if (distance > network.host_mask()) call.fail(1, "the network has no host of this number");
  return call.budget().text(
      address_text(number < 0 ? network.last() - distance : network.first + distance, network.width));
}

Value cidrnetmask(Call& call) {
  const auto network = network_argument(call);
  return call.budget().text(address_text(~network.host_mask(), network.width));
}

Value cidrsubnet(Call& call) {
  const auto network = network_argument(call);
  auto subnet = extended(call, network, 1, 0);
  const auto number = call.integer(2);
  if (number < 0 || static_cast<Address>(number) > low_bits(subnet.prefix - network.prefix))
    call.fail(2, "there is no subnet of this number");
  subnet.first += static_cast<Address>(number) * (subnet.host_mask() + 1);
  return network_text(call, subnet);
}

// Each subnet starts at the first address after the previous subnet that is aligned to its own size.
Value cidrsubnets(Call& call) {
  const auto network = network_argument(call);
  Value::Items subnets;
  Address used_up_to = 0;
  for (std::size_t i = 1; i < call.size(); ++i) {
    auto subnet = extended(call, network, i, 1);
    if (i > 1) {
      const auto boundary = used_up_to | subnet.host_mask();
      if (boundary >= network.last()) call.fail(i, "the network has no room left for this subnet");
      subnet.first = boundary + 1;
    }
    used_up_to = subnet.last();
    subnets.push_back(network_text(call, subnet));
  }
  return Value::list(Type::string(), std::move(subnets));
}

}  // namespace consul_sync::functions
