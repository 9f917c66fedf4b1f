#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "config/hcl/arena.h"
#include "config/hcl/scanner.h"
#include "config/hcl/syntax.h"

namespace consul_sync::hcl {

/// Recursive descent over expressions of the native syntax. Faults throw `Failure`.
class ExpressionParser {
 public:
  /// A newline ends an attribute or an object's entry, and is a blank inside other brackets.
  enum class Newlines { end, ignore };

  ExpressionParser(Scanner& scanner, Arena& arena) : in_(scanner), arena_(arena) {}

  /// Skips blanks before the expression and after it.
  syntax::Node expression(Newlines newlines);
  /// An expression that is all the rest of the text.
  syntax::Node whole_expression();
  /// After `for`: the names and the collection.
  syntax::For for_head();

 private:
  void skip(Newlines newlines);
  syntax::Node operations(int weakest, Newlines newlines);
  syntax::Node unary(Newlines newlines);
  syntax::Node traversal(Newlines newlines);
  std::optional<syntax::Step> step(Newlines newlines);
  syntax::Node term(Newlines newlines);
  syntax::Node named_term(Newlines newlines);
  syntax::Node call(std::size_t begin, std::size_t name_end);
  syntax::Node tuple();
  syntax::Node object();
  syntax::Node object_key();
  syntax::Node for_expression(std::size_t opening, char closing);
  bool has_item(char closing);
  void close(std::size_t opening, char closing, std::string_view wanted);

  Scanner& in_;
  Arena& arena_;
};

/// A quoted string or a heredoc, whichever comes next.
syntax::Node parse_template(Scanner& scanner, Arena& arena);
/// A template that is all the rest of the text, as the content of a JSON string is.
syntax::Node parse_bare_template(Scanner& scanner, Arena& arena);
/// A whole file.
syntax::Body parse_body(Scanner& scanner, Arena& arena);

}  // namespace consul_sync::hcl
