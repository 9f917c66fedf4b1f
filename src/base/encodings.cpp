#include "base/encodings.h"

#include <algorithm>
#include <charconv>
#include <cstddef>

#include <fmt/format.h>
#include <openssl/evp.h>

namespace consul_sync {

std::string percent_encoded(std::string_view bytes, const std::function<bool(char)>& stays) {
  std::string text;
  for (const char byte : bytes)
    text += stays(byte) ? std::string{byte} : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  return text;
}

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      bytes += text[i];
      continue;
    }
    const auto digits = text.substr(i + 1, 2);
    unsigned char byte{};
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) return {};
    bytes += static_cast<char>(byte);
    i += 2;
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  // OpenSSL accepts spaces and misplaced padding, so those are checked here. It also decodes the padding as
  // bytes.
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const auto padding = text.substr(std::min(text.find_first_not_of(alphabet), text.size()));
  if (text.size() % 4 != 0 || !std::string_view{"=="}.starts_with(padding)) return {};
  std::string bytes(text.size() / 4 * 3, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  bytes.resize(bytes.size() - padding.size());
  return bytes;
}

}  // namespace consul_sync
