// Reads each input in every syntax, and evaluates all that parses. Run it with scripts/fuzz.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "config/functions/functions.h"
#include "config/hcl/parse.h"
#include "config/hcl/unicode.h"
#include "hcl/small_budget.h"

namespace consul_sync::hcl {
namespace {

void insist(bool holds) {
  if (!holds) std::abort();
}

void check_report(const Diagnostic& diagnostic) {
  const auto text = render(diagnostic);
  insist(diagnostic.range.source != nullptr && diagnostic.range.begin <= diagnostic.range.end);
  insist(unicode::find_invalid(text) == std::string::npos && text.find('\x1b') == std::string::npos);
}

void exercise(const Expression& expression, Diagnostics& diagnostics) {
  if (const auto value = diagnostics.take(expression.evaluate())) {
    insist(unicode::find_invalid(to_json(*value)) == std::string::npos);
    if (is_sequence(value->kind())) diagnostics.take(expression.items(Type::string()));
    if (is_mapping(value->kind())) diagnostics.take(expression.entries());
  } else {
    diagnostics.take(expression.as_type());
  }
}

void exercise(const Body& body, Scope& root, Diagnostics& diagnostics) {
  static const Schema schema{
      .attributes = {"a", "b", "c"}, .blocks = {{"locals"}, {"plain"}, {"named", 1}}, .ignored = {"skip"}};
  const auto content = body.content(schema, diagnostics);
  for (const auto& block : content.blocks) {
    if (block.type != "locals") {
      exercise(block.body, root, diagnostics);
      continue;
    }
    for (const auto& local : block.body.attributes(diagnostics))
      root.define_lazily("local", local.name, local.expression);
  }
  for (const auto& attribute : content.attributes) exercise(attribute.expression, diagnostics);
}

// Without a directory, no function reads a file.
Scope new_scope() {
  Scope scope{{.functions = functions::nomad(),
               .on_undefined = [](std::string_view text) { return Value::string(std::string{text}); }}};
  scope.declare("local");
  return testing::with_small_budget(scope);
}

void read_every_way(const SourcePtr& source) {
  Diagnostics diagnostics;
  const auto read = [&](Outcome<Document> parsed) {
    auto scope = new_scope();
    if (const auto document = diagnostics.take(std::move(parsed)))
      exercise(document->body(scope), scope, diagnostics);
  };
  read(parse_native(source));
  if (const auto json = diagnostics.take(parse_json_data(source))) read(from_json(*json));
  if (const auto alone = diagnostics.take(parse_expression(source)))
    exercise(alone->expression(new_scope()), diagnostics);
  diagnostics.take(parse_hcl1_data(source));
  for (const auto& diagnostic : diagnostics.all()) check_report(diagnostic);
}

}  // namespace
}  // namespace consul_sync::hcl

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace hcl = consul_sync::hcl;
  hcl::read_every_way(hcl::Source::make("input", {data, data + size}, {"token"}));
  return 0;
}
