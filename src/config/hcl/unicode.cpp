#include "config/hcl/unicode.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

namespace consul_sync::hcl::unicode {
namespace {

const std::uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

bool fits_identifier(std::int32_t code_point, bool first) {
  switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
      return true;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_PC:
      return !first;
    default:
      return false;
  }
}

// Normalising sorts each run of combining marks in quadratic time. Unicode's stream-safe format limits the
// length of a run by inserting a joiner.
std::string stream_safe(std::string_view text) {
  constexpr int longest_run = 30;
  constexpr std::int32_t grapheme_joiner = 0x34f;
  std::string out;
  for (int run = 0; !text.empty();) {
    const auto [code_point, size] = first_character(text);
    const auto category = utf8proc_category(code_point);
    const bool mark = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
    run = mark && code_point != grapheme_joiner ? run + 1 : 0;
    if (run > longest_run) {
      out += encode(grapheme_joiner);
      run = 1;
    }
    out += text.substr(0, size);
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace

Character first_character(std::string_view text) {
  if (const auto byte = static_cast<unsigned char>(text.front()); byte < 0x80) return {byte, 1};
  std::int32_t code_point = -1;
  const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &code_point);
  return {code_point, static_cast<std::size_t>(std::max<utf8proc_ssize_t>(size, 1))};
}

std::string encode(std::int32_t code_point) {
  std::array<std::uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(code_point, bytes.data())};
}

std::size_t find_invalid(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    const auto [code_point, size] = first_character(text.substr(at));
    if (code_point < 0) return at;
    at += size;
  }
  return std::string_view::npos;
}

std::size_t count_characters(std::string_view text) {
  return text.size() -
         std::count_if(text.begin(), text.end(), [](char byte) { return is_continuation(byte); });
}

bool is_space(std::int32_t code_point) {
  if (code_point < 0x80) return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
  const auto category = utf8proc_category(code_point);
  return code_point == 0x85 || category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

std::string_view trim_start(std::string_view text) {
  while (!text.empty()) {
    const auto [code_point, size] = first_character(text);
    if (!is_space(code_point)) break;
    text.remove_prefix(size);
  }
  return text;
}

std::string_view trim_end(std::string_view text) {
  while (!text.empty()) {
    auto last = text.size() - 1;
    while (last > 0 && is_continuation(text[last])) --last;
    if (!is_space(first_character(text.substr(last)).code_point)) break;
    text = text.substr(0, last);
  }
  return text;
}

std::size_t identifier_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const char byte = text[length];
    if (is_ascii_letter(byte) || byte == '_' || (length > 0 && (is_digit(byte) || byte == '-'))) {
      ++length;
      continue;
    }
    const auto [code_point, size] = first_character(text.substr(length));
    if (code_point < 0x80 || !fits_identifier(code_point, length == 0)) break;
    length += size;
  }
  return length;
}

bool is_certainly_nfc(std::string_view text) {
  // NFC changes no text made of code points below U+0300, whose first byte in UTF-8 is 0xcc.
  unsigned char highest = 0;
  for (const char byte : text) highest = std::max(highest, static_cast<unsigned char>(byte));
  return highest < 0xcc;
}

std::string normalise(std::string text) {
  if (is_certainly_nfc(text)) return text;
  const auto bounded = stream_safe(text);
  std::uint8_t* composed = nullptr;
  const auto size = utf8proc_map(bytes_of(bounded), std::ssize(bounded), &composed, UTF8PROC_COMPOSE);
  const std::unique_ptr<std::uint8_t, void (*)(void*)> owner{composed, std::free};
  if (size < 0) return text;
  return {composed, composed + size};
}

std::vector<std::string_view> characters(std::string_view text) {
  std::vector<std::string_view> each;
  for (; !text.empty(); text.remove_prefix(each.back().size()))
    each.push_back(text.substr(0, first_character(text).size));
  return each;
}

std::vector<std::string_view> graphemes(std::string_view text) {
  std::vector<std::string_view> clusters;
  std::int32_t state = 0;
  std::int32_t previous = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto [code_point, size] = first_character(text.substr(at));
    if (at > 0 && utf8proc_grapheme_break_stateful(previous, code_point, &state)) {
      clusters.push_back(text.substr(start, at - start));
      start = at;
    }
    previous = code_point;
    at += size;
  }
  if (!text.empty()) clusters.push_back(text.substr(start));
  return clusters;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code_point, size] = first_character(text);
    width += utf8proc_charwidth(code_point);
    text.remove_prefix(size);
  }
  return width;
}

}  // namespace consul_sync::hcl::unicode
