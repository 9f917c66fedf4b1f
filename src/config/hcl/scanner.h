#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "config/hcl/source.h"

namespace consul_sync::hcl {

/// A cursor in a text, with the lexical rules and limits that all the parsers share. Errors throw `Failure`.
/// Its messages never quote a word of the text, because the word could be a secret.
class Scanner {
 public:
  /// Refuses a source that is too large or not UTF-8.
  explicit Scanner(const Source& source);
  /// Scans `content`, the decoded form of the JSON string at `string`.
  Scanner(std::string_view content, Range string);

  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] bool at_end() const { return offset_ >= text_.size(); }
  /// Returns NUL past the end of the text.
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
  }
  [[nodiscard]] std::string_view rest() const { return text_.substr(offset_); }
  [[nodiscard]] std::string_view rest_of_line() const { return rest().substr(0, rest().find('\n')); }
  [[nodiscard]] std::string_view between(std::size_t begin, std::size_t end) const {
    return text_.substr(begin, end - begin);
  }

  [[nodiscard]] Range range(std::size_t begin, std::size_t end) const;
  [[nodiscard]] Range since(std::size_t begin) const { return range(begin, offset_); }
  /// The word or character that comes next.
  [[nodiscard]] Range next_range() const;

  void move_to(std::size_t place) { offset_ = place; }
  std::string_view take(std::size_t count);
  bool accept(char wanted);
  bool accept(std::string_view wanted);
  /// Accepts a whole identifier only.
  bool accept_word(std::string_view word);

  /// Skips spaces and comments, and stops at a newline.
  void skip_blanks();
  void skip_blanks_and_newlines();

  // These return an empty view if the text does not continue with such a token.
  std::string_view take_identifier();
  std::string_view take_digits();
  /// Takes digits, with an optional fraction and exponent.
  std::string_view take_numeral();

  /// Takes exactly `count` digits of an escape sequence. `escape` is the offset of its backslash.
  std::uint32_t take_escape_digits(std::size_t escape, std::size_t count, int base);
  /// Takes the letter after a backslash, which must be in `allowed`, and returns the character it means.
  char take_escape_letter(std::size_t escape, std::string_view allowed);
  /// Takes the digits after `\u` or `\U`, and returns the character in UTF-8.
  std::string take_code_point(std::size_t escape, std::size_t digits);

  struct Heredoc {
    std::string_view marker;
    bool indented;
    Range opening;
  };
  /// Takes the text from `<<` to the start of the next line.
  Heredoc take_heredoc_opening();
  /// Call this at the start of a line. If the line closes `heredoc`, takes it up to its newline and returns
  /// true.
  bool accept_heredoc_closing(const Heredoc& heredoc);

  /// Fails with "expected `what`, found ...".
  [[noreturn]] void expected(std::string_view what, std::string hint = {}) const;
  /// Like `expected`, but at the end of the text it reports that the bracket at `opening` is never closed.
  [[noreturn]] void expected_inside(std::size_t opening, std::string_view what, std::string hint = {}) const;

  /// Like `expected_inside`, for use after a list item. It hints at a missing comma if another item follows.
  [[noreturn]] void expected_comma(std::size_t opening, std::string_view what) const;

  /// Counts towards `limits::source_elements`.
  void count_elements(std::size_t count = 1);
  [[nodiscard]] std::size_t elements() const { return elements_; }

  /// Counts as one level of `limits::nesting` until it is destroyed.
  class Nested {
   public:
    explicit Nested(Scanner& scanner);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --scanner_.depth_; }

   private:
    Scanner& scanner_;
  };

 private:
  [[nodiscard]] std::string describe_next() const;

  std::string_view text_;
  Range whole_;
  /// Whether offsets in `text_` map directly to the source. They do not in a JSON string with escapes.
  bool verbatim_{true};
  std::size_t offset_{};
  std::size_t elements_{};
  std::size_t depth_{};
};

}  // namespace consul_sync::hcl
