#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "config/hcl/data.h"
#include "config/hcl/parse_root.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

// Removes the closing marker's indentation from a `<<-` heredoc, but only if every line starts with it.
std::string without_indentation(std::string_view lines, std::string_view indentation) {
  std::string out;
  for (auto rest = lines; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n') + 1);
    if (!line.starts_with(indentation)) return std::string{lines};
    out += line.substr(indentation.size());
    rest.remove_prefix(line.size());
  }
  return out;
}

class Hcl1Parser {
 public:
  Hcl1Parser(Scanner& scanner, Arena& arena) : in_(scanner), arena_(arena) {}

  Data whole() {
    const auto root = members(0);
    if (!in_.at_end()) raise(in_.next_range(), "this } closes nothing");
    return root;
  }

 private:
  Data object_of(const std::vector<Member>& all, std::size_t begin) {
    return {.kind = Data::Kind::object,
            .range = in_.since(begin),
            .first_member = arena_.keep_all(all).data(),
            .member_count = all.size()};
  }

  // Parses members up to a closing brace or the end of the text.
  Data members(std::size_t begin) {
    std::vector<Member> all;
    for (in_.skip_blanks_and_newlines(); !in_.at_end() && in_.peek() != '}'; in_.skip_blanks_and_newlines()) {
      all.push_back(member(true));
      in_.skip_blanks_and_newlines();
      in_.accept(',');
    }
    return object_of(all, begin);
  }

  Member member(bool may_assign) {
    const Scanner::Nested nested{in_};
    in_.count_elements();
    const auto begin = in_.offset();
    const auto key = in_.peek() == '"' ? string() : word();
    if (in_.offset() == begin) in_.expected(may_assign ? "a key" : R"("=" or "{")");
    const auto key_range = in_.since(begin);
    in_.skip_blanks_and_newlines();
    if (in_.peek() == '{' || (may_assign && in_.accept('='))) return {key, key_range, value()};
    const auto label_begin = in_.offset();
    return {key, key_range, object_of({member(false)}, label_begin)};
  }

  std::string_view word() {
    const auto begin = in_.offset();
    if (in_.take_identifier().empty()) return {};
    while (in_.accept('.') || in_.accept('-') || !in_.take_digits().empty()) in_.take_identifier();
    return in_.between(begin, in_.offset());
  }

  Data value() {
    in_.skip_blanks_and_newlines();
    const auto begin = in_.offset();
    auto data = bare_value();
    data.range = in_.since(begin);
    return data;
  }

  Data bare_value() {
    const auto begin = in_.offset();
    const char next = in_.peek();
    if (in_.accept('{')) {
      const auto object = members(begin);
      if (!in_.accept('}')) in_.expected_inside(begin, R"("}")");
      return object;
    }
    if (next == '[') return list();
    if (next == '"') return {.kind = Data::Kind::string, .text = string()};
    if (next == '<' && in_.peek(1) == '<') return {.kind = Data::Kind::string, .text = heredoc()};
    if (next == '-' || next == '.' || unicode::is_digit(next))
      return {.kind = Data::Kind::number, .text = number()};
    if (in_.accept_word("true")) return {.kind = Data::Kind::boolean, .text = "true"};
    if (!in_.accept_word("false"))
      in_.expected("a value", "this kind of file has no expressions; put text in quotes");
    return {.kind = Data::Kind::boolean, .text = "false"};
  }

  Data list() {
    const Scanner::Nested nested{in_};
    const auto opening = in_.offset();
    in_.take(1);
    std::vector<Data> items;
    do {
      in_.skip_blanks_and_newlines();
      if (in_.peek() == ']' || in_.at_end()) break;
      in_.count_elements();
      items.push_back(value());
      in_.skip_blanks_and_newlines();
    } while (in_.accept(','));
    if (!in_.accept(']')) in_.expected_comma(opening, R"("," or "]")");
    return {.kind = Data::Kind::list, .items = arena_.keep_all(items)};
  }

  std::string_view number() {
    const auto begin = in_.offset();
    const bool negative = in_.accept('-');
    const bool hexadecimal = in_.accept("0x") || in_.accept("0X");
    const auto digits_begin = in_.offset();
    if (!hexadecimal) in_.accept('.');
    const bool decimal = !in_.take_numeral().empty();
    const bool has_letters = !in_.take_identifier().empty();
    const auto digits = in_.between(digits_begin, in_.offset());
    const bool octal =
        digits.size() > 1 && digits.front() == '0' && std::ranges::all_of(digits, unicode::is_digit);
    if (!hexadecimal && !octal && decimal && !has_letters) return in_.between(begin, in_.offset());

    std::int64_t whole = 0;
    const auto [stop, problem] = std::from_chars(digits.begin(), digits.end(), whole, hexadecimal ? 16 : 8);
    if (problem != std::errc{} || stop != digits.end()) {
      raise(in_.since(begin), "this is not a number",
            octal ? "a leading 0 means octal" : R"(put text in quotes, as in "10s")");
    }
    return arena_.keep_text(std::to_string(negative ? -whole : whole));
  }

  std::string_view string() {
    const auto opening = in_.offset();
    in_.take(1);
    std::string decoded;
    while (!in_.accept('"')) {
      if (in_.at_end() || in_.peek() == '\n')
        raise(in_.range(opening, opening + 1), "this string is not closed on its line");
      if (in_.peek() == '\\') {
        decoded += escape();
      } else {
        decoded += in_.peek() == '$' && in_.peek(1) == '{' ? braced() : in_.take(1);
      }
    }
    if (unicode::find_invalid(decoded) != std::string_view::npos)
      raise(in_.since(opening), "this string's escapes do not make UTF-8");
    return arena_.keep_text(decoded);
  }

  // `${...}` is kept as written, with any quotes and newlines in it.
  std::string_view braced() {
    const auto begin = in_.offset();
    in_.take(2);
    for (std::size_t open = 1; open > 0; in_.take(1)) {
      if (in_.at_end()) in_.expected_inside(begin + 1, R"("}")");
      if (in_.peek() == '{') ++open;
      if (in_.peek() == '}') --open;
    }
    return in_.between(begin, in_.offset());
  }

  std::string escape() {
    const auto begin = in_.offset();
    in_.take(1);
    if (in_.accept('u')) return in_.take_code_point(begin, 4);
    if (in_.accept('U')) return in_.take_code_point(begin, 8);
    if (in_.accept('x')) return {static_cast<char>(in_.take_escape_digits(begin, 2, 16))};
    if (in_.peek() >= '0' && in_.peek() <= '3')
      return {static_cast<char>(in_.take_escape_digits(begin, 3, 8))};
    return {in_.take_escape_letter(begin, "abfnrtv\"\\")};
  }

  std::string_view heredoc() {
    const auto opened = in_.take_heredoc_opening();
    const auto begin = in_.offset();
    auto end = begin;
    for (; !in_.accept_heredoc_closing(opened); end = in_.offset()) in_.take(in_.rest_of_line().size() + 1);
    const auto lines = in_.between(begin, end);
    if (!opened.indented) return lines;
    const auto closing = in_.between(end, in_.offset());
    return arena_.keep_text(without_indentation(lines, closing.substr(0, closing.find(opened.marker))));
  }

  Scanner& in_;
  Arena& arena_;
};

}  // namespace

Outcome<DataDocument> parse_hcl1_data(const SourcePtr& source) {
  return parse_root<DataDocument>(
      source, [](Scanner& scanner, Arena& arena) { return Hcl1Parser{scanner, arena}.whole(); });
}

}  // namespace consul_sync::hcl
