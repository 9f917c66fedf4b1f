#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/hcl/unicode.h"

namespace consul_sync::jobspec {

using hcl::unicode::is_ascii_alphanumeric;
using hcl::unicode::is_ascii_letter;

/// Always returns at least one part.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != text.npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const auto first = text.find_first_not_of(space);
  return first == text.npos ? "" : text.substr(first, text.find_last_not_of(space) - first + 1);
}

/// Returns the environment variable for a key or label. Every character but letters, digits and dots becomes
/// `_`.
inline std::string variable_name(std::string_view prefix, std::string_view key) {
  std::string name{prefix};
  for (const char c : key) name += is_ascii_alphanumeric(c) || c == '.' ? c : '_';
  return name;
}

/// Returns nothing unless the whole text is a number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return {};
  return number;
}

}  // namespace consul_sync::jobspec
