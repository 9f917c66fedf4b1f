#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "config/hcl/arena.h"
#include "config/hcl/scanner.h"
#include "config/hcl/syntax.h"

namespace consul_sync::hcl {

/// A recursive-descent parser for expressions in HCL's native syntax. Errors throw `Failure`.
class ExpressionParser {
 public:
  /// A newline ends an attribute or an object's entry. Inside other brackets it is ignored.
  enum class Newlines { end, ignore };

  ExpressionParser(Scanner& scanner, Arena& arena) : in_(scanner), arena_(arena) {}

  /// Skips blanks before the expression and after it.
  syntax::Node expression(Newlines newlines);
  /// Parses an expression that must extend to the end of the text.
  syntax::Node whole_expression();
  /// Parses the variable names and the collection that follow `for`.
  syntax::For for_head();

 private:
  void skip(Newlines newlines);
  syntax::Node operations(int lowest_precedence, Newlines newlines);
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

/// Parses the quoted string or heredoc that comes next.
syntax::Node parse_template(Scanner& scanner, Arena& arena);
/// Parses the rest of the text as a template without quotes, such as the content of a JSON string.
syntax::Node parse_bare_template(Scanner& scanner, Arena& arena);
/// Parses a whole file.
syntax::Body parse_body(Scanner& scanner, Arena& arena);

}  // namespace consul_sync::hcl
