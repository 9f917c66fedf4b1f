#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "config/hcl/failure.h"
#include "config/hcl/parser.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

/// A run of text, an interpolation or a directive. A template is first read as a flat list of pieces, because
/// `~` and `<<-` trim white space regardless of how the directives nest.
struct Piece {
  enum class Is { text, interpolation, if_start, otherwise, if_end, for_start, for_end };

  Is is;
  Range range;
  std::string_view text{};  // At most one line, unless the template is quoted.
  syntax::Node expression{};
};

using Pieces = std::vector<Piece>;

class PieceReader {
 public:
  PieceReader(Scanner& scanner, Arena& arena) : in_(scanner), arena_(arena) {}

  Pieces quoted() {
    const auto opening = in_.next_range();
    in_.take(1);
    while (!in_.accept('"')) {
      if (in_.at_end() || in_.peek() == '\n') {
        raise(opening, "this string is not closed on its line",
              R"(add the closing ", or use \n or a heredoc for several lines)");
      }
      piece(true);
    }
    return std::move(pieces_);
  }

  Pieces heredoc(const Scanner::Heredoc& opened) {
    while (!in_.accept_heredoc_closing(opened)) {
      for (bool line_ended = false; !line_ended && !in_.at_end();) line_ended = piece(false);
    }
    return std::move(pieces_);
  }

  Pieces bare() {
    while (!in_.at_end()) piece(false);
    return std::move(pieces_);
  }

 private:
  [[nodiscard]] bool at_sequence(std::size_t ahead = 0) const {
    return (in_.peek(ahead) == '$' || in_.peek(ahead) == '%') && in_.peek(ahead + 1) == '{';
  }

  // Reads one piece, and returns whether it ended a line.
  bool piece(bool in_quotes) {
    in_.count_elements();
    const auto begin = in_.offset();
    const bool trim = std::exchange(trim_next_, false);
    if (at_sequence()) {
      sequence();
      return false;
    }
    const auto content = text(in_quotes);
    pieces_.push_back({Piece::Is::text, in_.since(begin), trim ? unicode::trim_start(content) : content});
    return content.ends_with('\n');
  }

  // Returns a view of the source, without copying, unless the text has escapes.
  std::string_view text(bool in_quotes) {
    std::string decoded;
    auto plain = in_.offset();
    while (!in_.at_end() && !at_sequence()) {
      const char next = in_.peek();
      if (in_quotes && (next == '"' || next == '\n')) break;
      if ((in_quotes && next == '\\') || (next == in_.peek(1) && at_sequence(1))) {
        decoded += in_.between(plain, in_.offset());
        decoded += next == '\\' ? escape() : in_.take(3).substr(1);
        plain = in_.offset();
      } else if (in_.take(1) == "\n") {
        break;
      }
    }
    const auto tail = in_.between(plain, in_.offset());
    return decoded.empty() ? tail : arena_.keep_text(decoded += tail);
  }

  std::string escape() {
    const auto begin = in_.offset();
    in_.take(1);
    if (in_.accept('u')) return in_.take_code_point(begin, 4);
    if (in_.accept('U')) return in_.take_code_point(begin, 8);
    return {in_.take_escape_letter(begin, "nrt\"\\")};
  }

  void sequence() {
    const auto begin = in_.offset();
    const char sigil = in_.take(2).front();
    if (in_.accept('~') && !pieces_.empty()) pieces_.back().text = unicode::trim_end(pieces_.back().text);
    auto read = sigil == '$' ? Piece{Piece::Is::interpolation, {}, {}, interpolated()} : directive(begin);
    in_.skip_blanks_and_newlines();
    trim_next_ = in_.accept("~}");
    if (!trim_next_ && !in_.accept('}')) {
      in_.expected_inside(
          begin + 1, R"("}")",
          fmt::format("if this is meant for another program, write {0}{0}{{ for {0}{{", sigil));
    }
    read.range = in_.since(begin);
    pieces_.push_back(read);
  }

  // A reference that is alone between the braces keeps the spaces around it in its text.
  syntax::Node interpolated() {
    const auto begin = in_.offset();
    const auto node = expression();
    const auto* reference = node.as<syntax::Reference>();
    const auto* dotted = node.as_boxed<syntax::Traversal>();
    if (reference == nullptr && dotted == nullptr) return node;
    auto spaced = dotted != nullptr ? *dotted : syntax::Traversal{node, {}, 0, reference->name};
    const auto text = in_.between(begin, in_.offset());
    const bool stripped = in_.between(begin - 1, begin) == "~" || in_.peek() == '~';
    if (stripped || text == spaced.fixed_text || unicode::trim(text) != spaced.fixed_text) return node;
    spaced.fixed_text = text;
    return {node.range, arena_.keep(spaced)};
  }

  Piece directive(std::size_t begin) {
    in_.skip_blanks_and_newlines();
    if (in_.accept_word("if")) return {Piece::Is::if_start, {}, {}, expression()};
    if (in_.accept_word("else")) return {Piece::Is::otherwise, {}};
    if (in_.accept_word("endif")) return {Piece::Is::if_end, {}};
    if (in_.accept_word("endfor")) return {Piece::Is::for_end, {}};
    if (!in_.accept_word("for"))
      in_.expected_inside(begin + 1, "if, else, endif, for or endfor", "write %%{ for a literal %{");
    return {Piece::Is::for_start, {}, {}, {{}, arena_.keep(ExpressionParser{in_, arena_}.for_head())}};
  }

  syntax::Node expression() {
    return ExpressionParser{in_, arena_}.expression(ExpressionParser::Newlines::ignore);
  }

  Scanner& in_;
  Arena& arena_;
  Pieces pieces_;
  bool trim_next_{};
};

// Removes the indentation that all lines of a `<<-` heredoc share. Blank lines are ignored and left as is.
void remove_indentation(Pieces& pieces) {
  auto shared = std::numeric_limits<std::size_t>::max();
  std::vector<std::string_view*> lines;
  bool starts_line = true;
  for (auto& piece : pieces) {
    const auto content = unicode::trim_start(piece.text);
    if (starts_line && !(content.empty() && piece.text.ends_with('\n'))) {
      shared = std::min(shared,
                        unicode::count_characters(piece.text.substr(0, piece.text.size() - content.size())));
      lines.push_back(&piece.text);
    }
    starts_line = piece.text.ends_with('\n');
  }
  for (auto* line : lines) {
    for (std::size_t i = 0; i < shared; ++i) line->remove_prefix(unicode::first_character(*line).size);
  }
}

/// Builds a tree from a list of pieces, by matching each `if` and `for` with its end.
class TemplateBuilder {
 public:
  TemplateBuilder(std::span<const Piece> pieces, Scanner& scanner, Arena& arena)
      : rest_(pieces), in_(scanner), arena_(arena) {}

  syntax::Node whole(Range range) {
    if (rest_.size() == 1 && rest_.front().is == Piece::Is::text)
      return {range, syntax::Text{rest_.front().text}};
    if (rest_.size() == 1 && rest_.front().is == Piece::Is::interpolation) {
      return {range, syntax::Wrapped{arena_.keep(rest_.front().expression)}};
    }
    const auto node = parts(range);
    if (!rest_.empty()) raise(rest_.front().range, "this directive has no matching start");
    return node;
  }

 private:
  const Piece* accept(Piece::Is wanted) {
    if (rest_.empty() || rest_.front().is != wanted) return nullptr;
    return std::exchange(rest_, rest_.subspan(1)).data();
  }

  syntax::Node parts(Range range) {
    std::vector<syntax::Node> nodes;
    while (const auto node = part()) nodes.push_back(*node);
    if (nodes.empty()) return {range, syntax::Text{}};
    if (nodes.size() == 1 && nodes.front().as<syntax::Text>() != nullptr) return {range, nodes.front().form};
    return {range, syntax::Template{arena_.keep_all(nodes)}};
  }

  std::optional<syntax::Node> part() {
    if (const auto* first = accept(Piece::Is::text)) return lines(*first);
    if (const auto* piece = accept(Piece::Is::interpolation)) return piece->expression;
    if (const auto* start = accept(Piece::Is::if_start)) {
      const Scanner::Nested nested{in_};
      const auto if_true = parts(start->range);
      const auto if_false = accept(Piece::Is::otherwise) != nullptr
                                ? parts(start->range)
                                : syntax::Node{start->range, syntax::Text{}};
      close(*start, Piece::Is::if_end, "endif");
      return syntax::Node{start->range,
                          arena_.keep(syntax::Conditional{start->expression, if_true, if_false})};
    }
    if (const auto* start = accept(Piece::Is::for_start)) {
      const Scanner::Nested nested{in_};
      auto loop = *start->expression.as_boxed<syntax::For>();
      loop.makes = syntax::For::Makes::text;
      loop.value = parts(start->range);
      close(*start, Piece::Is::for_end, "endfor");
      return syntax::Node{start->range, arena_.keep(loop)};
    }
    return std::nullopt;
  }

  syntax::Node lines(const Piece& first) {
    std::string joined;
    auto range = first.range;
    while (const auto* next = accept(Piece::Is::text)) {
      joined += next->text;
      range = range.through(next->range);
    }
    return {range,
            syntax::Text{joined.empty() ? first.text : arena_.keep_text(joined.insert(0, first.text))}};
  }

  void close(const Piece& start, Piece::Is end, std::string_view keyword) {
    if (accept(end) != nullptr) return;
    if (!rest_.empty()) raise(rest_.front().range, fmt::format("expected %{{ {} }} before this", keyword));
    raise(start.range, "this directive is never closed", fmt::format("end it with %{{ {} }}", keyword));
  }

  std::span<const Piece> rest_;
  Scanner& in_;
  Arena& arena_;
};

/// A fast path for the common string that has no escape, interpolation or directive.
std::optional<std::string_view> take_plain_string(Scanner& in) {
  if (in.peek() != '"') return std::nullopt;
  const auto rest = in.rest().substr(1);
  const auto ends_plain_text = [](char c) { return c == '"' || c == '\\' || c == '{' || c == '\n'; };
  const std::string_view content{rest.begin(), std::ranges::find_if(rest, ends_plain_text)};
  if (in.peek(1 + content.size()) != '"') return std::nullopt;
  in.take(content.size() + 2);
  return content;
}

}  // namespace

syntax::Node parse_template(Scanner& scanner, Arena& arena) {
  const auto begin = scanner.offset();
  if (const auto text = take_plain_string(scanner)) return {scanner.since(begin), syntax::Text{*text}};
  PieceReader reader{scanner, arena};
  Pieces pieces;
  if (scanner.peek() == '"') {
    pieces = reader.quoted();
  } else {
    const auto heredoc = scanner.take_heredoc_opening();
    pieces = reader.heredoc(heredoc);
    if (heredoc.indented) remove_indentation(pieces);
  }
  return TemplateBuilder{pieces, scanner, arena}.whole(scanner.since(begin));
}

syntax::Node parse_bare_template(Scanner& scanner, Arena& arena) {
  const auto pieces = PieceReader{scanner, arena}.bare();
  return TemplateBuilder{pieces, scanner, arena}.whole(scanner.since(0));
}

}  // namespace consul_sync::hcl
