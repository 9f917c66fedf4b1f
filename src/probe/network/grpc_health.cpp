#include "probe/network/grpc_health.h"

#include <array>
#include <cstddef>

namespace consul_sync::probing::grpc_health {
namespace {

// In Protocol Buffers, a field starts with a key: its number times 8, plus one of these types.
enum WireType : std::uint64_t { varint = 0, eight_bytes = 1, with_length = 2, four_bytes = 5 };
constexpr std::uint64_t first_field = 8;

/// A zero for "not compressed", and the message's length.
std::string prefix_for(std::size_t length) {
  std::string prefix(1, '\0');
  for (const int shift : {24, 16, 8, 0}) prefix += static_cast<char>(length >> shift);
  return prefix;
}

std::string varint_of(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
  return {};
}

/// Returns a varint's value. Any other value is skipped, and its length is returned.
std::optional<std::uint64_t> take_value(std::string_view& bytes, std::uint64_t type) {
  std::optional<std::uint64_t> length;
  switch (type) {
    case varint:
      return take_varint(bytes);
    case with_length:
      length = take_varint(bytes);
      break;
    case eight_bytes:
      length = 8;
      break;
    case four_bytes:
      length = 4;
      break;
    default:
      break;
  }
  if (!length || *length > bytes.size()) return {};
  bytes.remove_prefix(*length);
  return length;
}

}  // namespace

std::string request_for(std::string_view service) {
  std::string message;
  if (!service.empty())
    message = varint_of(first_field + with_length).append(varint_of(service.size())).append(service);
  return prefix_for(message.size()) + message;
}

std::optional<std::uint64_t> status_in(std::string_view body) {
  constexpr std::size_t prefix_bytes = 5;
  if (body.size() < prefix_bytes || !body.starts_with(prefix_for(body.size() - prefix_bytes))) return {};
  body.remove_prefix(prefix_bytes);
  std::uint64_t status = 0;
  while (!body.empty()) {
    const auto key = take_varint(body);
    const auto value = key ? take_value(body, *key % 8) : std::nullopt;
    if (!value) return {};
    if (*key == first_field + varint) status = *value;
  }
  return status;
}

std::string name_of(std::uint64_t status) {
  constexpr std::array names{"UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"};
  return status < names.size() ? names[status] : std::to_string(status);
}

}  // namespace consul_sync::probing::grpc_health
