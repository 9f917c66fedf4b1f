// Reads each input in every syntax, and evaluates everything that parses.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "config/functions/functions.h"
#include "config/hcl/parse.h"
#include "config/hcl/small_budget.h"
#include "fuzz/properties.h"
#include "fuzz/targets.h"

namespace consul_sync::fuzz {
namespace {

constexpr auto secret_word = "token";

bool is_inside(hcl::Range inner, hcl::Range outer) {
  return inner.source == outer.source && outer.begin <= inner.begin && inner.begin <= inner.end &&
         inner.end <= outer.end;
}

void check_diagnostic(const hcl::Diagnostic& diagnostic, hcl::Range file) {
  require(is_inside(diagnostic.range, file), "a diagnostic points into the file", diagnostic.message);
  require_printable(hcl::render(diagnostic));
  const auto excerpt = hcl::render(hcl::error(diagnostic.range, ""));
  require(lowercase(excerpt).find(secret_word) == std::string::npos, "no secret is quoted", excerpt);
}

void check_ranges(const hcl::Data& data, hcl::Range parent) {
  require(is_inside(data.range, parent), "a value lies inside its parent");
  require(is_utf8(data.text), "a string is UTF-8", data.text);
  for (const auto& item : data.items) check_ranges(item, data.range);
  for (const auto& member : data.members()) {
    require(is_inside(member.key_range, data.range), "a key lies inside its object");
    check_ranges(member.value, data.range);
  }
}

/// Whether nlohmann/json accepts the text. Returns nothing where the two parsers are known to differ: it
/// stops at a NUL, skips a second byte-order mark, and refuses numbers beyond a `double`.
std::optional<bool> is_json(std::string_view text) {
  if (text.find('\0') != text.npos || text.starts_with("\xef\xbb\xbf")) return {};
  try {
    return !nlohmann::json::parse(text).is_discarded();
  } catch (const nlohmann::json::parse_error&) {
    return false;
  } catch (const nlohmann::json::out_of_range&) {
    return {};
  }
}

bool is_about_a_limit(const hcl::Diagnostic& diagnostic) {
  return diagnostic.message.find("the limit of") != std::string::npos;
}

/// Whether JSON can carry the value exactly. It has no infinity, and a number is read with 512 bits.
bool fits_json(const hcl::Value& value) {
  if (value.is_null()) return true;
  if (value.kind() == hcl::Kind::number) return value.as_number().abs() < hcl::Number::from_double(1e150);
  return hcl::is_primitive(value.kind()) || std::ranges::all_of(value.items(), fits_json);
}

void check_json_round_trip(const hcl::Value& value) {
  if (!fits_json(value)) return;
  const auto written = hcl::to_json(value);
  const auto read =
      hcl::parse_json_data(hcl::Source::make("", R"({"a":)" + written + "}"))
          .and_then([](const hcl::DataDocument& json) { return from_json(json, hcl::JsonStrings::literal); })
          .and_then([](const hcl::Document& document) {
            hcl::Diagnostics none;
            return document.body(hcl::Scope{}).attributes(none).at(0).expression.evaluate();
          });
  require(read ? hcl::to_json(*read) == written : is_about_a_limit(read.error()),
          "a value is the same after a round trip through JSON", written);
}

void check_expression(const hcl::Expression& expression, hcl::Diagnostics& diagnostics) {
  const auto value = diagnostics.take(expression.evaluate());
  if (!value) {
    diagnostics.take(expression.as_type());
    return;
  }
  check_json_round_trip(*value);
  if (hcl::is_sequence(value->kind())) diagnostics.take(expression.items(hcl::Type::string()));
  if (hcl::is_mapping(value->kind())) diagnostics.take(expression.entries());
}

void check_body(const hcl::Body& body, hcl::Scope& root, hcl::Diagnostics& diagnostics) {
  static const hcl::Schema schema{
      .attributes = {"a", "b", "c"}, .blocks = {{"locals"}, {"plain"}, {"named", 1}}, .ignored = {"skip"}};
  const auto content = body.content(schema, diagnostics);
  for (const auto& block : content.blocks) {
    if (block.type != "locals") {
      check_body(block.body, root, diagnostics);
      continue;
    }
    for (const auto& local : block.body.attributes(diagnostics))
      root.define_lazily("local", local.name, local.expression);
  }
  for (const auto& attribute : content.attributes) check_expression(attribute.expression, diagnostics);
}

// The scope has no directory, so no function can read a file.
hcl::Scope new_scope() {
  hcl::Scope scope{{.functions = functions::nomad(), .on_undefined = [](std::string_view text) {
                      return hcl::Value::string(std::string{text});
                    }}};
  scope.declare("local");
  return hcl::testing::with_small_budget(scope);
}

void check_document(hcl::Outcome<hcl::Document> parsed, hcl::Diagnostics& diagnostics) {
  auto scope = new_scope();
  if (const auto document = diagnostics.take(std::move(parsed)))
    check_body(document->body(scope), scope, diagnostics);
}

}  // namespace

void fuzz_hcl(std::string_view input) {
  const auto source = hcl::Source::make("input", std::string{input}, {secret_word});
  const auto file = source->range(0, source->text().size());
  hcl::Diagnostics diagnostics;

  check_document(hcl::parse_native(source), diagnostics);
  if (const auto alone = diagnostics.take(hcl::parse_expression(source)))
    check_expression(alone->expression(new_scope()), diagnostics);
  if (const auto data = diagnostics.take(hcl::parse_hcl1_data(source))) check_ranges(data->root, file);

  const auto json = hcl::parse_json_data(source);
  if (const auto expected = is_json(source->text()); expected && (json || !is_about_a_limit(json.error())))
    require(json.has_value() == *expected, "we accept the same JSON as nlohmann/json");
  if (diagnostics.take(json)) {
    check_ranges(json->root, file);
    check_document(hcl::from_json(*json), diagnostics);
  }

  for (const auto& diagnostic : diagnostics.all()) check_diagnostic(diagnostic, file);
}

}  // namespace consul_sync::fuzz
