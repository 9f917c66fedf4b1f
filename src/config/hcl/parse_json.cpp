#include <string>
#include <vector>

#include "config/hcl/data.h"
#include "config/hcl/parse_root.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

class JsonParser {
 public:
  JsonParser(Scanner& scanner, Arena& arena) : in_(scanner), arena_(arena) {}

  Data whole() {
    const auto root = value();
    if (!in_.at_end()) in_.expected("the end of the text");
    return root;
  }

 private:
  void skip_space() {
    for (char next = in_.peek(); next == ' ' || next == '\n' || next == '\t' || next == '\r';
         next = in_.peek()) {
      in_.take(1);
    }
    if (in_.peek() == '#' || in_.peek() == '/') raise(in_.next_range(), "JSON allows no comments");
  }

  Data value() {
    skip_space();
    in_.count_elements();
    const auto begin = in_.offset();
    auto data = bare_value();
    data.range = in_.since(begin);
    skip_space();
    return data;
  }

  Data bare_value() {
    const char next = in_.peek();
    if (next == '{') return object();
    if (next == '[') return list();
    if (next == '"') return {.kind = Data::Kind::string, .text = string()};
    if (next == '-' || unicode::is_digit(next)) return {.kind = Data::Kind::number, .text = number()};
    if (in_.accept_word("true")) return {.kind = Data::Kind::boolean, .text = "true"};
    if (in_.accept_word("false")) return {.kind = Data::Kind::boolean, .text = "false"};
    if (!in_.accept_word("null")) in_.expected("a JSON value");
    return {};
  }

  // Whether the list or object at `opening` has another item. Takes the comma or the closing bracket.
  bool has_item(std::size_t opening, char closing, bool first) {
    skip_space();
    if (in_.accept(closing)) return false;
    const auto comma = in_.offset();
    if (in_.at_end() || (!first && !in_.accept(','))) {
      in_.expected_comma(opening, closing == ']' ? R"("," or "]")" : R"("," or "}")");
    }
    skip_space();
    if (in_.peek() == closing)
      raise(in_.range(comma, comma + 1), "JSON allows no comma after the last item", "remove it");
    return true;
  }

  Data list() {
    const Scanner::Nested nested{in_};
    const auto opening = in_.offset();
    in_.take(1);
    std::vector<Data> items;
    while (has_item(opening, ']', items.empty())) items.push_back(value());
    return {.kind = Data::Kind::list, .items = arena_.keep_all(items)};
  }

  Data object() {
    const Scanner::Nested nested{in_};
    const auto opening = in_.offset();
    in_.take(1);
    std::vector<Member> members;
    while (has_item(opening, '}', members.empty())) {
      const auto begin = in_.offset();
      if (in_.peek() != '"') in_.expected("a key in double quotes");
      const auto key = string();
      const auto key_range = in_.since(begin);
      skip_space();
      if (!in_.accept(':')) in_.expected(R"(":" after the key)");
      members.push_back({key, key_range, value()});
    }
    return {.kind = Data::Kind::object,
            .first_member = arena_.keep_all(members).data(),
            .member_count = members.size()};
  }

  std::string_view number() {
    const auto begin = in_.offset();
    in_.accept('-');
    const auto digits = in_.take_numeral();
    const auto point = digits.find('.');
    const bool leading_zero = digits.size() > 1 && digits[0] == '0' && unicode::is_digit(digits[1]);
    if (digits.empty() || leading_zero || (point != digits.npos && !unicode::is_digit(digits[point + 1]))) {
      raise(in_.since(begin), "this is not a JSON number");
    }
    return in_.between(begin, in_.offset());
  }

  std::string_view string() {
    const auto opening = in_.offset();
    in_.take(1);
    std::string decoded;
    auto plain = in_.offset();
    for (char next = in_.peek(); next != '"'; next = in_.peek()) {
      if (in_.at_end() || next == '\n')
        raise(in_.range(opening, opening + 1), "this string is not closed on its line");
      if (static_cast<unsigned char>(next) < ' ')
        raise(in_.next_range(), "a control character in a string must be escaped");
      if (next == '\\') {
        decoded += in_.between(plain, in_.offset());
        decoded += escape();
        plain = in_.offset();
      } else {
        in_.take(1);
      }
    }
    const auto tail = in_.between(plain, in_.offset());
    in_.take(1);
    return decoded.empty() ? tail : arena_.keep_text(decoded += tail);
  }

  std::string escape() {
    const auto begin = in_.offset();
    in_.take(1);
    if (in_.accept('u')) return utf16_escape(begin);
    return {in_.take_escape_letter(begin, "bfnrt\"\\/")};
  }

  std::string utf16_escape(std::size_t begin) {
    const auto is_high = [](std::uint32_t unit) { return unit >> 10 == 0xd800 >> 10; };
    const auto is_low = [](std::uint32_t unit) { return unit >> 10 == 0xdc00 >> 10; };
    auto code_point = in_.take_escape_digits(begin, 4, 16);
    if (is_high(code_point) && in_.accept("\\u")) {
      const auto low = in_.take_escape_digits(begin, 4, 16);
      if (is_low(low)) code_point = 0x10000 + ((code_point & 0x3ff) << 10) + (low & 0x3ff);
    }
    if (is_high(code_point) || is_low(code_point))
      raise(in_.since(begin), "this escape is half of a surrogate pair");
    return unicode::encode(static_cast<std::int32_t>(code_point));
  }

  Scanner& in_;
  Arena& arena_;
};

}  // namespace

Outcome<DataDocument> parse_json_data(const SourcePtr& source) {
  return parse_root<DataDocument>(
      source, [](Scanner& scanner, Arena& arena) { return JsonParser{scanner, arena}.whole(); });
}

}  // namespace consul_sync::hcl
