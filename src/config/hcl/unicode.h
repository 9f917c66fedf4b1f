#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace consul_sync::hcl::unicode {

struct Character {
  std::int32_t code_point;  ///< Negative for a byte that is not UTF-8.
  std::size_t size;
};

/// `text` must not be empty.
Character first_character(std::string_view text);
std::string encode(std::int32_t code_point);

/// The offset of the first byte that is not UTF-8, or `npos`.
std::size_t find_invalid(std::string_view text);

constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_ascii_letter(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}
constexpr bool is_ascii_alphanumeric(char byte) { return is_ascii_letter(byte) || is_digit(byte); }
std::size_t count_characters(std::string_view text);

bool is_space(std::int32_t code_point);
std::string_view trim_start(std::string_view text);
std::string_view trim_end(std::string_view text);
inline std::string_view trim(std::string_view text) { return trim_end(trim_start(text)); }

/// The length of the identifier that `text` starts with, which may be 0.
std::size_t identifier_length(std::string_view text);

/// A quick test for Unicode normal form C (NFC). False means only that `normalise` must be called to know.
bool is_certainly_nfc(std::string_view text);
/// Converts the text to NFC.
std::string normalise(std::string text);

/// Splits the text into code points.
std::vector<std::string_view> characters(std::string_view text);
/// Splits the text into grapheme clusters, which are what a person sees as single characters.
std::vector<std::string_view> graphemes(std::string_view text);

/// The columns that `text` takes on a terminal.
std::size_t display_width(std::string_view text);

}  // namespace consul_sync::hcl::unicode
