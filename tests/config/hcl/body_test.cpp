#include <fmt/format.h>

#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

std::string outline(const Body& body, Diagnostics& diagnostics) {
  static const Schema schema{
      .attributes = {"name", "meta"}, .blocks = {{"group", 1}, {"check"}, {"meta"}}, .ignored = {"config"}};
  const auto content = body.content(schema, diagnostics);
  std::string out;
  for (const auto& attribute : content.attributes) {
    out += fmt::format("{}={};", attribute.name,
                       to_json(diagnostics.take(attribute.expression.evaluate()).value_or(Value{})));
  }
  for (const auto& block : content.blocks) {
    out += fmt::format("{}{}({})", block.type, block.labels.empty() ? "" : ":" + block.labels[0].text,
                       outline(block.body, diagnostics));
  }
  return out;
}

// What was read from native syntax or JSON, then each error and its hint.
std::string body_outcome(const std::string& text) {
  const auto source = Source::make("test", text);
  const auto document =
      sure(looks_like_json(*source) ? from_json(sure(parse_json_data(source))) : parse_native(source));
  Diagnostics diagnostics;
  auto out = outline(document.body(Scope{}), diagnostics);
  for (const auto& diagnostic : diagnostics.all())
    out += fmt::format("[{}|{}]", brief(diagnostic), diagnostic.hint);
  return out;
}

TEST_CASE("native syntax and JSON give the same content") {
  const std::string expected = R"(name="n2";group:a(check()check(name=1;))group:b())";
  check_examples(
      body_outcome,
      {
          {"name = \"n${1 + 1}\"\ngroup \"a\" {\n check {}\n check { name = 1 }\n}\ngroup b {}\nconfig { x = "
           "f() }",
           expected},
          {R"({"name": "n${1 + 1}", "group": {"a": {"check": [{}, {"name": 1}]}, "b": {}}, "config": "${", "//": "note"})",
           expected},
          {R"({"group": [{"a": [{"check": {}, "check": {"name": "${1}"}}]}, {"b": {"check": null}}], "name": "n\u0032"})",
           expected},
          {"meta = {a = 1}\nmeta { name = 2 }", R"(meta={"a":1};meta(name=2;))"},
      });
}

TEST_CASE("what does not fit the schema is reported, and the rest is read") {
  check_examples(
      body_outcome,
      {
          {"nmae = 1\nchek {}\nname = 2",
           R"(name=2;[1:1: unknown attribute "nmae"|did you mean "name"?][2:1: unknown block "chek"|did you mean "check"?])"},
          {"check = {}", R"([1:1: "check" must be a block|write check { ... }, without =])"},
          {"name {}", R"([1:1: "name" must be an attribute|write name = ...])"},
          {"group {}", R"([1:1: a "group" block takes 1 label|write group "name" { ... }])"},
          {"check x {}", R"([1:7: a "check" block takes no labels|write check { ... }])"},
          {R"({"check": 1})", R"([1:11: expected an object for the "check" block|])"},
          {R"({"name": 1, "name": 2})", R"(name=1;[1:13: "name" is set twice|])"},
          {R"({"name": "ab${1 +}"})", R"(name=null;[1:18: expected an expression, found "}"|])"},
          {R"({"name": "\n${[][0]}"})", "name=null;[1:10: the list is empty|]"},
      });
}

TEST_CASE("dynamic blocks expand in their place") {
  const auto dynamic = [](std::string_view type, std::string_view head, std::string_view content) {
    return fmt::format("dynamic \"{}\" {{\n{}\ncontent {{\n{}\n}}\n}}\n", type, head, content);
  };
  check_examples(
      body_outcome,
      {
          {"check { name = 0 }\n" + dynamic("check", "for_each = [5, 6]", "name = [check.key, check.value]") +
               "check {}",
           "check(name=0;)check(name=[0,5];)check(name=[1,6];)check()"},
          {dynamic("group", "for_each = {b = [2], a = []}\niterator = g\nlabels = [g.key]",
                   dynamic("check", "for_each = g.value", "name = \"${g.key}${check.value}\"")),
           R"(group:a()group:b(check(name="b2";)))"},
          {R"({"dynamic": {"check": {"for_each": [1], "iterator": "i", "content": {"name": "${i.value}"}}}})",
           "check(name=1;)"},
          {dynamic("config", "for_each = broken()", ""), ""},
          {dynamic("check", "for_each = [1, 2]", "x = 1"), R"(check()check()[4:1: unknown attribute "x"|])"},
          {dynamic("check", "for_each = null", ""),
           "[2:12: expected a list or a map to loop over, found null|]"},
          {dynamic("check", "", ""), "[1:1: a dynamic block needs for_each|]"},
          {dynamic("group", "for_each = [1]", ""),
           R"([1:9: a dynamic "group" block needs 1 name in labels, not 0|])"},
          {dynamic("chek", "for_each = []", ""), R"([1:9: unknown block "chek"|did you mean "check"?])"},
      });
}

TEST_CASE("items and entries know where they were written") {
  const auto document = native("a = [1,\n  true]\nb = {z = 1, \"y\" = [2]}\nc = [for v in [1] : v]\n");
  Diagnostics diagnostics;
  const auto attributes = document.body(Scope{}).attributes(diagnostics);
  const auto items = sure(attributes[0].expression.items(Type::string()));
  CHECK(items.at(1).value.as_string() == "true");
  CHECK(to_string(items.at(1).range) == "test:2:3");
  CHECK(brief(attributes[0].expression.items(Type::number()).error()) ==
        "2:3: expected a number, found a bool");
  const auto entries = sure(attributes[1].expression.entries());
  CHECK(entries.at(0).key_range.text() == "\"y\"");
  CHECK(entries.at(0).range.text() == "[2]");
  CHECK(sure(attributes[2].expression.items()).at(0).range == attributes[2].expression.range());
}

TEST_CASE("in JSON a string can be a type, and need not be a template") {
  const auto json =
      sure(parse_json_data(Source::make("test", R"json({"t": "map(list(bool))", "s": "${x}"})json")));
  const auto document = sure(from_json(json, JsonStrings::literal));
  Diagnostics diagnostics;
  const auto attributes = document.body(Scope{}).attributes(diagnostics);
  CHECK(to_string(sure(attributes.at(0).expression.as_type())) == "map(list(bool))");
  CHECK(sure(attributes.at(1).expression.evaluate()).as_string() == "${x}");
}

}  // namespace
}  // namespace consul_sync::hcl::testing
