#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "config/hcl/failure.h"
#include "config/hcl/parser.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

struct OperatorSpelling {
  std::string_view text;
  syntax::Operator meaning;
  int precedence;
};

// Longer spellings come before their prefixes.
constexpr std::array<OperatorSpelling, 13> operator_spellings{{
    {"||", syntax::Operator::logical_or, 1},
    {"&&", syntax::Operator::logical_and, 2},
    {"==", syntax::Operator::equal, 3},
    {"!=", syntax::Operator::not_equal, 3},
    {"<=", syntax::Operator::less_or_equal, 4},
    {">=", syntax::Operator::greater_or_equal, 4},
    {"<", syntax::Operator::less, 4},
    {">", syntax::Operator::greater, 4},
    {"+", syntax::Operator::add, 5},
    {"-", syntax::Operator::subtract, 5},
    {"*", syntax::Operator::multiply, 6},
    {"/", syntax::Operator::divide, 6},
    {"%", syntax::Operator::modulo, 6},
}};

const OperatorSpelling* next_operator(const Scanner& in) {
  const char next = in.peek();
  for (const auto& spelling : operator_spellings) {
    if (spelling.text.front() == next && in.rest().starts_with(spelling.text)) return &spelling;
  }
  return nullptr;
}

bool has_literal_key(const syntax::Step& step) {
  if (step.is_splat()) return false;
  const auto& key = step.key;
  return key.as<syntax::Text>() != nullptr || key.as<syntax::Numeral>() != nullptr ||
         key.as<syntax::Boolean>() != nullptr || key.as<syntax::Null>() != nullptr;
}

}  // namespace

void ExpressionParser::skip(Newlines newlines) {
  if (newlines == Newlines::ignore) {
    in_.skip_blanks_and_newlines();
  } else {
    in_.skip_blanks();
  }
}

bool ExpressionParser::has_item(char closing) {
  skip(Newlines::ignore);
  return !in_.at_end() && in_.peek() != closing;
}

void ExpressionParser::close(std::size_t opening, char closing, std::string_view wanted) {
  if (!in_.accept(closing)) in_.expected_inside(opening, wanted);
}

syntax::Node ExpressionParser::whole_expression() {
  const auto node = expression(Newlines::ignore);
  if (!in_.at_end()) in_.expected("the end of the expression");
  return node;
}

syntax::Node ExpressionParser::expression(Newlines newlines) {
  const Scanner::Nested nested{in_};
  const auto condition = operations(0, newlines);
  if (!in_.accept('?')) return condition;
  const auto if_true = expression(newlines);
  if (!in_.accept(':')) in_.expected(R"(":" and the result for a false condition)");
  const auto if_false = expression(newlines);
  return {condition.range.through(if_false.range),
          arena_.keep(syntax::Conditional{condition, if_true, if_false})};
}

syntax::Node ExpressionParser::operations(int lowest_precedence, Newlines newlines) {
  const auto first = unary(newlines);
  std::vector<syntax::Operand> rest;
  for (const auto* next = next_operator(in_); next != nullptr && next->precedence >= lowest_precedence;
       next = next_operator(in_)) {
    const Scanner::Nested nested{in_};
    in_.take(next->text.size());
    rest.push_back({next->meaning, operations(next->precedence + 1, newlines)});
  }
  if (rest.empty()) return first;
  return {first.range.through(rest.back().node.range),
          arena_.keep(syntax::Operations{first, arena_.keep_all(rest)})};
}

syntax::Node ExpressionParser::unary(Newlines newlines) {
  skip(newlines);
  in_.count_elements();
  const char sign = in_.peek();
  if (sign != '-' && sign != '!') return traversal(newlines);
  const Scanner::Nested nested{in_};
  const auto start = in_.next_range();
  in_.take(1);
  const auto* operand = arena_.keep(unary(newlines));
  if (sign == '-') return {start.through(operand->range), syntax::Negate{operand}};
  return {start.through(operand->range), syntax::Not{operand}};
}

syntax::Node ExpressionParser::traversal(Newlines newlines) {
  const auto begin = in_.offset();
  const auto source = term(newlines);
  auto fixed_end = in_.offset();
  std::size_t fixed_steps = 0;
  std::vector<syntax::Step> steps;
  while (const auto next = step(newlines)) {
    in_.count_elements();
    if (fixed_steps == steps.size() && has_literal_key(*next)) {
      ++fixed_steps;
      fixed_end = in_.offset();
    }
    steps.push_back(*next);
  }
  if (steps.empty()) return source;
  return {source.range.through(steps.back().range),
          arena_.keep(
              syntax::Traversal{source, arena_.keep_all(steps), fixed_steps, in_.between(begin, fixed_end)})};
}

std::optional<syntax::Step> ExpressionParser::step(Newlines newlines) {
  using Is = syntax::Step::Kind;
  skip(newlines);
  const auto begin = in_.offset();
  if (in_.accept('[')) {
    skip(Newlines::ignore);
    const bool splat = in_.accept('*');
    const auto key = splat ? syntax::Node{} : expression(Newlines::ignore);
    skip(Newlines::ignore);
    close(begin, ']', R"("]")");
    return syntax::Step{splat ? Is::full_splat : Is::index, in_.since(begin), key};
  }
  if (in_.peek() != '.' || in_.rest().starts_with("...")) return std::nullopt;
  in_.take(1);
  skip(newlines);
  if (in_.accept('*')) return syntax::Step{Is::attribute_splat, in_.since(begin)};
  const auto key_begin = in_.offset();
  if (const auto name = in_.take_identifier(); !name.empty()) {
    return syntax::Step{Is::attribute, in_.since(begin), {in_.since(key_begin), syntax::Text{name}}};
  }
  const auto digits = in_.take_numeral();
  if (digits.empty()) in_.expected("a name after the dot");
  if (digits.find('.') != std::string_view::npos) {
    raise(in_.since(key_begin), "two indexes cannot be chained with dots", "use brackets, as in [0][1]");
  }
  return syntax::Step{Is::dotted_index, in_.since(begin), {in_.since(key_begin), syntax::Numeral{digits}}};
}

syntax::Node ExpressionParser::term(Newlines newlines) {
  const auto begin = in_.offset();
  const char next = in_.peek();
  if (next == '"' || (next == '<' && in_.peek(1) == '<')) return parse_template(in_, arena_);
  if (next == '[') return tuple();
  if (next == '{') return object();
  if (in_.accept('(')) {
    const auto* inner = arena_.keep(expression(Newlines::ignore));
    close(begin, ')', "\")\"");
    return {in_.since(begin), syntax::Wrapped{inner}};
  }
  if (!unicode::is_digit(next)) return named_term(newlines);
  const auto digits = in_.take_numeral();
  // A `for` expression needs no space before its condition, so `1if` is valid.
  if (const auto suffix = in_.rest().substr(0, unicode::identifier_length(in_.rest()));
      !suffix.empty() && suffix != "if") {
    in_.take(suffix.size());
    raise(in_.since(begin), "this is not a number", R"(put text in quotes, as in "10s")");
  }
  return {in_.since(begin), syntax::Numeral{digits}};
}

syntax::Node ExpressionParser::named_term(Newlines newlines) {
  const auto begin = in_.offset();
  const auto name = in_.take_identifier();
  if (name.empty()) {
    in_.expected("an expression",
                 in_.peek() == '$' ? "${...} belongs inside quotes; here, write what is in it" : "");
  }
  while (in_.accept("::")) {
    if (in_.take_identifier().empty()) in_.expected("the rest of a function's name");
  }
  const auto end = in_.offset();
  skip(newlines);
  if (in_.peek() == '(') return call(begin, end);
  if (end != begin + name.size()) in_.expected("\"(\"");
  in_.move_to(end);
  if (name == "null") return {in_.since(begin), syntax::Null{}};
  if (name == "true" || name == "false") return {in_.since(begin), syntax::Boolean{name == "true"}};
  return {in_.since(begin), syntax::Reference{name}};
}

syntax::Node ExpressionParser::call(std::size_t begin, std::size_t name_end) {
  const auto opening = in_.offset();
  in_.take(1);
  std::vector<syntax::Node> arguments;
  bool expands_last = false;
  while (has_item(')')) {
    arguments.push_back(expression(Newlines::ignore));
    expands_last = in_.accept("...");
    if (expands_last || !in_.accept(',')) break;
  }
  skip(Newlines::ignore);
  if (expands_last && in_.peek() != ')') in_.expected_inside(opening, "\")\" after the expanded argument");
  if (!in_.accept(')')) in_.expected_comma(opening, "\",\" or \")\"");
  return {in_.since(begin), arena_.keep(syntax::Call{in_.between(begin, name_end), in_.range(begin, name_end),
                                                     arena_.keep_all(arguments), expands_last})};
}

syntax::Node ExpressionParser::tuple() {
  const auto begin = in_.offset();
  in_.take(1);
  skip(Newlines::ignore);
  if (in_.accept_word("for")) return for_expression(begin, ']');
  std::vector<syntax::Node> items;
  while (has_item(']')) {
    items.push_back(expression(Newlines::ignore));
    if (!in_.accept(',')) break;
  }
  if (!in_.accept(']')) in_.expected_comma(begin, R"("," or "]")");
  return {in_.since(begin), syntax::Tuple{arena_.keep_all(items)}};
}

syntax::Node ExpressionParser::object() {
  const auto begin = in_.offset();
  in_.take(1);
  skip(Newlines::ignore);
  if (in_.accept_word("for")) return for_expression(begin, '}');
  std::vector<syntax::Pair> pairs;
  while (has_item('}')) {
    const auto key = object_key();
    if (!in_.accept('=') && !in_.accept(':')) in_.expected_inside(begin, R"("=" after the key)");
    pairs.push_back({key, expression(Newlines::end)});
    if (!in_.accept(',') && !in_.accept('\n')) break;
  }
  if (!in_.accept('}')) in_.expected_comma(begin, R"(",", a new line or "}")");
  return {in_.since(begin), syntax::Object{arena_.keep_all(pairs)}};
}

// An unquoted identifier as a key means that text, even if it is `null`.
syntax::Node ExpressionParser::object_key() {
  const auto word = in_.rest().substr(0, unicode::identifier_length(in_.rest()));
  const auto key = expression(Newlines::end);
  if (key.as<syntax::Reference>() != nullptr || key.as<syntax::Null>() != nullptr ||
      key.as<syntax::Boolean>() != nullptr) {
    return {key.range, syntax::Text{word}};
  }
  const auto* dotted = key.as_boxed<syntax::Traversal>();
  if (dotted == nullptr || dotted->source.as<syntax::Reference>() == nullptr ||
      dotted->fixed_steps < dotted->steps.size()) {
    return key;
  }
  return {key.range, arena_.keep(syntax::Invalid{
                         key.range, "this key is ambiguous",
                         "put it in quotes if it is a name, or in parentheses if it is a reference"})};
}

syntax::For ExpressionParser::for_head() {
  const auto name = [this] {
    skip(Newlines::ignore);
    const auto taken = in_.take_identifier();
    if (taken.empty()) in_.expected(R"(a name after "for")", R"(to use "for" as a key, put it in quotes)");
    skip(Newlines::ignore);
    return taken;
  };
  syntax::For loop{.value_name = name()};
  if (in_.accept(',')) loop.key_name = std::exchange(loop.value_name, name());
  if (!in_.accept_word("in")) in_.expected(R"("in")");
  loop.collection = expression(Newlines::ignore);
  return loop;
}

syntax::Node ExpressionParser::for_expression(std::size_t opening, char closing) {
  auto loop = for_head();
  if (!in_.accept(':')) in_.expected_inside(opening, R"(":" after the collection)");
  loop.value = expression(Newlines::ignore);
  if (closing == '}') {
    if (!in_.accept("=>")) in_.expected_inside(opening, R"("=>" after the key)");
    loop.key = std::exchange(loop.value, expression(Newlines::ignore));
    loop.makes = in_.accept("...") ? syntax::For::Makes::groups : syntax::For::Makes::object;
    skip(Newlines::ignore);
  }
  if (in_.accept_word("if")) loop.condition = arena_.keep(expression(Newlines::ignore));
  close(opening, closing, fmt::format(R"("if" or "{}")", closing));
  return {in_.since(opening), arena_.keep(loop)};
}

}  // namespace consul_sync::hcl
