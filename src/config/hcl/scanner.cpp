#include "config/hcl/scanner.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "config/hcl/bounds.h"
#include "config/hcl/failure.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

// Detects a UTF-16 byte-order mark, or the zero bytes that ASCII characters have in UTF-16.
bool looks_like_utf16(std::string_view text) {
  return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
         (text.size() >= 4 && ((text[0] == '\0' && text[2] == '\0' && text[1] != '\0') ||
                               (text[1] == '\0' && text[3] == '\0' && text[0] != '\0')));
}

std::string hint_for_character(std::int32_t code_point) {
  if (code_point == '\'' || code_point == '`' || (code_point >= 0x2018 && code_point <= 0x201f)) {
    return "strings are written in straight double quotes: \"";
  }
  if (code_point == ';') return "end the line instead; there are no semicolons";
  if (code_point == '\r') return "save the file with LF or CRLF line endings";
  if (code_point == 0xfeff) return "this is a byte-order mark, perhaps left by joining two files; remove it";
  if (code_point > 0x7f && unicode::is_space(code_point))
    return "this only looks like a space; type a plain one";
  return "";
}

}  // namespace

Scanner::Scanner(const Source& source) : text_(source.text()), whole_(source.range(0, 0)) {
  if (text_.size() > limits::source_bytes) {
    raise(whole_, fmt::format("the input is larger than the limit of {} MiB", limits::source_bytes >> 20));
  }
  if (looks_like_utf16(text_)) raise(whole_, "the input is UTF-16, not UTF-8", "save it as UTF-8");
  if (const auto at = unicode::find_invalid(text_); at != std::string_view::npos) {
    raise(source.range(at, at + 1),
          fmt::format("the input is not UTF-8: it has the byte 0x{:02x} here",
                      static_cast<unsigned char>(text_[at])),
          "it may be in Latin-1 or Windows-1252; save it as UTF-8");
  }
}

Scanner::Scanner(std::string_view content, Range string)
    : text_(content), whole_(string), verbatim_(content.size() + 2 == string.end - string.begin) {
  if (verbatim_) ++whole_.begin;
}

Range Scanner::range(std::size_t begin, std::size_t end) const {
  return verbatim_ ? whole_.source->range(whole_.begin + begin, whole_.begin + end) : whole_;
}

Range Scanner::next_range() const {
  if (at_end()) return since(offset_);
  return range(offset_,
               offset_ + std::max(unicode::identifier_length(rest()), unicode::first_character(rest()).size));
}

std::string_view Scanner::take(std::size_t count) {
  const auto taken = text_.substr(offset_, count);
  offset_ += taken.size();
  return taken;
}

bool Scanner::accept(char wanted) {
  if (peek() != wanted) return false;
  ++offset_;
  return true;
}

bool Scanner::accept(std::string_view wanted) {
  if (!rest().starts_with(wanted)) return false;
  offset_ += wanted.size();
  return true;
}

bool Scanner::accept_word(std::string_view word) {
  return rest().starts_with(word) && unicode::identifier_length(rest()) == word.size() && accept(word);
}

void Scanner::skip_blanks() {
  for (char next = peek();; next = peek()) {
    if (next == ' ' || next == '\t') {
      ++offset_;
    } else if (next == '#' || (next == '/' && peek(1) == '/')) {
      // A comment also ends at a CR. Otherwise it would hide the rest of a file whose lines end in CR alone.
      offset_ += std::min(unicode::trim_end(rest_of_line()).find('\r'), rest_of_line().size());
    } else if (next == '/' && peek(1) == '*') {
      const auto close = text_.find("*/", offset_ + 2);
      if (close == std::string_view::npos)
        raise(range(offset_, offset_ + 2), "this comment is never closed", "end it with */");
      offset_ = close + 2;
    } else {
      return;
    }
  }
}

void Scanner::skip_blanks_and_newlines() {
  do {
    skip_blanks();
  } while (accept('\n'));
}

std::string_view Scanner::take_identifier() { return take(unicode::identifier_length(rest())); }

std::string_view Scanner::take_digits() {
  std::size_t count = 0;
  while (unicode::is_digit(peek(count))) ++count;
  return take(count);
}

std::string_view Scanner::take_numeral() {
  const auto begin = offset_;
  if (take_digits().empty()) return {};
  const auto exponent_digits = [this](std::size_t at) -> std::size_t {
    if (peek(at) != 'e' && peek(at) != 'E') return 0;
    const std::size_t digits = peek(at + 1) == '+' || peek(at + 1) == '-' ? at + 2 : at + 1;
    return unicode::is_digit(peek(digits)) ? digits : 0;
  };
  if (peek() == '.' && (unicode::is_digit(peek(1)) || exponent_digits(1) > 0)) {
    ++offset_;
    take_digits();
  }
  if (!take(exponent_digits(0)).empty()) take_digits();
  return between(begin, offset_);
}

std::uint32_t Scanner::take_escape_digits(std::size_t escape, std::size_t count, int base) {
  const auto digits = rest().substr(0, count);
  std::uint32_t number = 0;
  offset_ += std::from_chars(digits.begin(), digits.end(), number, base).ptr - digits.begin();
  if (rest().data() != digits.data() + digits.size() || digits.size() < count) {
    raise(since(escape),
          fmt::format("this escape needs {} {} digits", count, base == 8 ? "octal" : "hexadecimal"));
  }
  return number;
}

char Scanner::take_escape_letter(std::size_t escape, std::string_view allowed) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view controls = "\a\b\f\n\r\t\v";
  const char letter = peek();
  if (allowed.find(letter) == std::string_view::npos) {
    raise(since(escape), "this backslash starts no known escape", R"(write \\ for a backslash)");
  }
  ++offset_;
  const auto index = letters.find(letter);
  return index == std::string_view::npos ? letter : controls[index];
}

std::string Scanner::take_code_point(std::size_t escape, std::size_t digits) {
  const auto code_point = take_escape_digits(escape, digits, 16);
  if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point <= 0xdfff)) {
    raise(since(escape), "this escape is not a Unicode character");
  }
  return unicode::encode(static_cast<std::int32_t>(code_point));
}

Scanner::Heredoc Scanner::take_heredoc_opening() {
  const auto begin = offset_;
  take(2);
  const bool indented = accept('-');
  const auto marker = take_identifier();
  if (marker.empty()) expected("a word to mark the end of the heredoc", "write <<EOT");
  const Heredoc heredoc{marker, indented, since(begin)};
  if (!accept('\n'))
    expected("the end of the line", "nothing may follow a heredoc's opening, not even a space");
  return heredoc;
}

bool Scanner::accept_heredoc_closing(const Heredoc& heredoc) {
  if (at_end())
    raise(heredoc.opening, "this heredoc is never closed", "end it with its marker, alone on a line");
  const auto line = rest_of_line();
  if (unicode::trim(line) != heredoc.marker) return false;
  take(line.size());
  return true;
}

std::string Scanner::describe_next() const {
  if (at_end()) return "the end of the text";
  if (peek() == '\n') return "the end of the line";
  if (peek() == '"') return "a string";
  if (peek() == ' ') return "a space";
  if (unicode::is_digit(peek())) return "a number";
  if (unicode::identifier_length(rest()) > 0) return "a name";
  const auto code_point = unicode::first_character(rest()).code_point;
  if (code_point > ' ' && code_point < 0x7f) return fmt::format("\"{}\"", peek());
  return fmt::format("the character U+{:04X}", code_point);
}

void Scanner::expected(std::string_view what, std::string hint) const {
  auto stray = at_end() ? "" : hint_for_character(unicode::first_character(rest()).code_point);
  raise(next_range(), fmt::format("expected {}, found {}", what, describe_next()),
        stray.empty() ? std::move(hint) : std::move(stray));
}

void Scanner::expected_inside(std::size_t opening, std::string_view what, std::string hint) const {
  if (!at_end()) expected(what, std::move(hint));
  raise(range(opening, opening + 1), fmt::format("this {} is never closed", text_[opening]));
}

void Scanner::expected_comma(std::size_t opening, std::string_view what) const {
  const bool item_follows = peek() == '"' || peek() == '[' || peek() == '{' || unicode::is_digit(peek()) ||
                            unicode::identifier_length(rest()) > 0;
  expected_inside(opening, what, item_follows ? "is a comma missing before this?" : "");
}

void Scanner::count_elements(std::size_t count) {
  elements_ += count;
  if (elements_ <= limits::source_elements) return;
  throw Failure{next_range(),
                fmt::format("the input has more than the limit of {} elements", limits::source_elements), "",
                Failure::Kind::limit};
}

Scanner::Nested::Nested(Scanner& scanner) : scanner_(scanner) {
  if (scanner.depth_ == limits::nesting) {
    throw Failure{scanner.next_range(),
                  fmt::format("this is nested deeper than the limit of {} levels", limits::nesting), "",
                  Failure::Kind::limit};
  }
  ++scanner.depth_;
}

}  // namespace consul_sync::hcl
