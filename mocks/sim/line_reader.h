#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "agent/words.h"

namespace consul_sync::mocks {

struct BadLine : std::runtime_error {
  BadLine(std::size_t at, const std::string& message) : std::runtime_error(message), column(at) {}
  std::size_t column;
};

/// Fills in a step from one line of words and `key=value` options. Throws `BadLine`.
class LineReader {
 public:
  explicit LineReader(std::string_view line);

  [[nodiscard]] bool at_end() const { return tokens_.empty(); }
  [[nodiscard]] std::size_t column() const { return at_end() ? end_column_ : tokens_.front().column; }
  bool take_keyword(std::string_view keyword);
  void finish() const;

  template <class T>
  LineReader& word(T& into) {
    convert(take_word(), into);
    return *this;
  }

  LineReader& words(std::vector<std::string>& into) {
    while (!at_end()) word(into.emplace_back());
    return *this;
  }

  template <class T>
  LineReader& option(std::string_view key, T& into, const T& /*unset*/ = {}) {
    if (const auto token = take_option(key)) convert(*token, into);
    return *this;
  }

  LineReader& options(std::string_view key, std::vector<std::string>& into);
  LineReader& options(std::string_view key, std::set<Operation>& into);

  template <class Group>
  LineReader& groups(std::string_view keyword, std::vector<Group>& into) {
    while (take_keyword(keyword)) into.emplace_back().fields(*this);
    return *this;
  }

 private:
  struct Token {
    std::size_t column{};
    std::string key{};  // Empty for a word.
    std::string value{};
  };

  Token take_word();
  /// Looks only among the options that come before the next word.
  std::optional<Token> take_option(std::string_view key);

  static void convert(const Token& token, std::string& into) { into = token.value; }
  static void convert(const Token& token, int& into);
  static void convert(const Token& token, bool& into);
  static void convert(const Token& token, Duration& into);
  template <class T>
  static void convert(const Token& token, std::optional<T>& into) {
    convert(token, into.emplace());
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  static void convert(const Token& token, Enum& into) {
    const auto value = parse_word<Enum>(token.value);
    if (!value) throw BadLine{token.column, value.error().message};
    into = *value;
  }

  std::vector<Token> tokens_;
  std::size_t end_column_;
};

/// Returns the text as one word: unquoted where that is possible, and otherwise as a JSON string.
std::string as_word(const std::string& text);

}  // namespace consul_sync::mocks
