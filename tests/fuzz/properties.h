#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"

namespace consul_sync::fuzz {

/// Throws unless the property holds. `evidence` is shown in the message.
inline void require(bool holds, std::string_view property, std::string_view evidence = {}) {
  if (!holds) throw std::logic_error{fmt::format("not true: {} {}", property, in_quotes(evidence))};
}

/// Always returns at least one part.
inline std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (auto end = text.find(separator); end != text.npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

/// Splits `text` into exactly `count` parts. Missing ones are empty, and extra ones are dropped.
inline std::vector<std::string> split_at(std::string_view text, char separator, std::size_t count) {
  auto parts = split_at(text, separator);
  parts.resize(count);
  return parts;
}

/// A message must be safe for a terminal: UTF-8, with no control character but the newline.
inline void require_printable(std::string_view message) {
  require(!message.empty(), "a message has text");
  for (const auto& line : split_at(message, '\n'))
    require(printable(line) == line, "a message is safe for a terminal", line);
}

/// Misspells `file`, `fileset` and their like, so that no input can read this machine's files. JSON could
/// also spell their letters as escapes. Keys such as `ca_file` are left alone.
inline std::string without_file_functions(std::string text) {
  static const RE2 name{"(^|[^_])file", RE2::Latin1};
  static const RE2 escaped_letter{R"(\\u00([56]))", RE2::Latin1};
  while (RE2::Replace(&text, name, R"(\1fyle)")) {
  }
  RE2::GlobalReplace(&text, escaped_letter, R"(\\u01\1)");
  return text;
}

/// One of several parsers that share a target. The first byte of an input selects it.
struct Parser {
  char selector;
  void (*check)(std::string_view text);
};

inline void check_selected(std::span<const Parser> parsers, std::string_view input) {
  if (input.empty()) return;
  const auto parser = std::ranges::find(parsers, input.front(), &Parser::selector);
  if (parser != parsers.end()) parser->check(input.substr(1));
}

}  // namespace consul_sync::fuzz
