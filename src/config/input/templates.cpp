#include "config/input/templates.h"

#include <algorithm>
#include <cstddef>

#include <re2/re2.h>

namespace consul_sync::input {
namespace {

bool has_match(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece{text.data(), text.size()}, pattern);
}

/// Whether the text has a tag of Go's templates, Jinja, ERB, Levant or Nomad Pack.
bool has_template_tag(std::string_view text) {
  static const RE2 opening{R"(\{\{|\{%|\{#|<%|\[\[-?\s*([.$]|\w+ ))", RE2::Latin1};
  return has_match(text, opening);
}

/// Whether the text starts as a placeholder of envsubst, Terraform, sed or CMake does.
bool starts_with_variable(std::string_view text) {
  static const RE2 opening{R"(^(\$[{(\w]|%\{|[<@%][A-Za-z_][\w.-]*[>@%]))", RE2::Latin1};
  return has_match(text, opening);
}

}  // namespace

bool has_placeholder(std::string_view text) { return has_template_tag(text) || text.find("${") != text.npos; }

bool is_caused_by_placeholder(const hcl::Diagnostic& error, const ParsedInput& input) {
  if (!input.source || error.range.source != input.source.get()) return false;
  if (input.parsed) {
    // The error must be about one string. Where the file is evaluated, `${...}` is its own syntax.
    const auto value = error.range.text();
    return value.starts_with('"') &&
           (input.definitions() != nullptr ? has_placeholder(value) : has_template_tag(value));
  }
  constexpr std::size_t reach = 80;  // Minified JSON is one long line.
  const auto line = input.source->line(error.range.begin);
  const std::size_t column = error.range.begin - line.begin;
  return starts_with_variable(line.text().substr(column)) ||
         has_template_tag(line.text().substr(column - std::min(column, reach), 2 * reach));
}

}  // namespace consul_sync::input
