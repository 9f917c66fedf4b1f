#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "config/hcl/diagnostic.h"
#include "config/hcl/failure.h"
#include "config/hcl/parser.h"

namespace consul_sync::hcl {
namespace {

/// Fails if two attributes have the same name. It reorders `attributes`.
void refuse_repeats(std::span<syntax::Attribute> attributes) {
  std::ranges::sort(attributes, {}, [](const syntax::Attribute& attribute) {
    return std::tuple{attribute.name.size(), attribute.name, attribute.name_range.begin};
  });
  const auto first = std::ranges::adjacent_find(attributes, {}, &syntax::Attribute::name);
  if (first == attributes.end()) return;
  raise(first[1].name_range, fmt::format("{} is set twice", cite(first->name)),
        fmt::format("it was first set at {}", to_string(first->name_range)));
}

class BodyParser {
 public:
  BodyParser(Scanner& scanner, Arena& arena) : in_(scanner), arena_(arena) {}

  // Parses attributes and blocks up to a closing brace or the end of the text.
  syntax::Body lines() {
    const auto outer_attributes = attributes_.size();
    const auto outer_blocks = blocks_.size();
    for (in_.skip_blanks_and_newlines(); !in_.at_end() && in_.peek() != '}'; in_.skip_blanks_and_newlines()) {
      const auto head = name();
      if (accept_equals()) {
        attributes_.push_back(attribute(head));
      } else {
        blocks_.push_back(block(head));
      }
      in_.skip_blanks();
      if (!in_.at_end() && in_.peek() != '\n') {
        in_.expected("the end of the line",
                     in_.peek() == ',' ? "each attribute has its own line, with no comma" : "");
      }
    }
    const syntax::Body body{arena_.keep_all(attributes_, outer_attributes),
                            arena_.keep_all(blocks_, outer_blocks)};
    refuse_repeats(std::span{attributes_}.subspan(outer_attributes));
    attributes_.resize(outer_attributes);
    blocks_.resize(outer_blocks);
    return body;
  }

 private:
  syntax::Label name() {
    in_.count_elements();
    const auto begin = in_.offset();
    const auto word = in_.take_identifier();
    if (word.empty()) {
      in_.expected(
          "the name of an attribute or block",
          in_.peek() == '"'
              ? R"(names in a block have no quotes; for any other key use a map: meta = { "a.b" = "c" })"
              : "");
    }
    return {word, in_.since(begin)};
  }

  bool accept_equals() {
    in_.skip_blanks();
    return in_.peek(1) != '=' && in_.accept('=');
  }

  syntax::Attribute attribute(const syntax::Label& head) {
    return {head.text, head.range, ExpressionParser{in_, arena_}.expression(ExpressionParser::Newlines::end)};
  }

  syntax::Label label(bool first) {
    if (in_.peek() == '"') {
      const auto quoted = parse_template(in_, arena_);
      const auto* text = quoted.as<syntax::Text>();
      if (text == nullptr) {
        raise(quoted.range, "a block's label cannot be computed",
              "write plain text, or use a dynamic block with labels");
      }
      return {text->content, quoted.range};
    }
    const auto begin = in_.offset();
    const auto word = in_.take_identifier();
    if (word.empty()) {
      in_.expected(first ? R"("=" or "{")" : R"("{")",
                   in_.peek() == '.' ? R"(a name with dots needs quotes, in a map: meta = { "a.b" = "c" })"
                                     : "write name = value, or open a block with { on this line");
    }
    return {word, in_.since(begin)};
  }

  syntax::Block block(const syntax::Label& head) {
    const Scanner::Nested nested{in_};
    std::vector<syntax::Label> labels;
    for (; in_.peek() != '{'; in_.skip_blanks()) {
      in_.count_elements();
      labels.push_back(label(labels.empty()));
    }
    const auto opening = in_.offset();
    in_.take(1);
    in_.skip_blanks();
    const auto body = in_.peek() == '\n' || in_.peek() == '}' || in_.at_end() ? lines() : single_line();
    if (!in_.accept('}')) in_.expected_inside(opening, R"("}")", one_line_hint);
    return {head.text, head.range, arena_.keep_all(labels), body};
  }

  syntax::Body single_line() {
    const auto head = name();
    if (!accept_equals()) raise(head.range, "expected an attribute", one_line_hint);
    return {{arena_.keep(attribute(head)), 1}, {}};
  }

  static constexpr auto one_line_hint =
      "a block on one line holds one attribute; otherwise start a new line after the {";

  Scanner& in_;
  Arena& arena_;
  // The attributes and blocks of all bodies that are still being parsed. Those of the innermost come last.
  std::vector<syntax::Attribute> attributes_;
  std::vector<syntax::Block> blocks_;
};

}  // namespace

syntax::Body parse_body(Scanner& scanner, Arena& arena) {
  const auto body = BodyParser{scanner, arena}.lines();
  if (!scanner.at_end()) raise(scanner.next_range(), "this } closes nothing");
  return body;
}

}  // namespace consul_sync::hcl
