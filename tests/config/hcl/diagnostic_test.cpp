#include <algorithm>
#include <array>

#include "config/hcl/bounds.h"
#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

// Renders an error at the `@` and the word after it.
std::string rendered_at_mark(const std::string& text) {
  const auto source = Source::make("f", text, {"token"});
  const auto at = source->text().find('@');
  const auto end = std::min(source->text().find_first_of(" \n", at), source->text().size());
  return render(error(source->range(at, end), "m"));
}

TEST_CASE("a diagnostic quotes its line, with the caret under the fault") {
  check_examples(rendered_at_mark,
                 {
                     {"a\n\tb @cd e\n", "f:2:4: error: m\n    2 |  b @cd e\n      |    ^~~"},
                     {"日本 @é", "f:1:4: error: m\n    1 | 日本 @é\n      |      ^~"},
                     {"\x1b[2J @", "f:1:6: error: m\n    1 | \\x1b[2J @\n      |         ^"},
                     {repeated("é", 1000) + "@ " + repeated("x", 1000),
                      "f:1:1001: error: m\n    1 | ..." + repeated("é", 50) + "@ " + repeated("x", 98) +
                          "...\n      | " + repeated(" ", 53) + "^"},
                     {repeated("a\r\n", 1000) + "@", "f:1001:1: error: m\n 1001 | @\n      | ^"},
                 });
  CHECK(render(warning({}, "a\x07", "add:\n  b")) == "warning: a\\x07\n  hint: add:\n          b");
}

TEST_CASE("a line that may hold a secret is not quoted") {
  for (const auto* text : {"Token = \"s3cret\" @", "@ {\"acl_token\": \"s3cret\"}",
                           "\"token\":\n\n  \"s3cret\" @", "token = <<T\ns3cret @"}) {
    const auto shown = rendered_at_mark(text);
    CHECK(shown.find("s3cret") == std::string::npos);
    CHECK(shown.find("not shown") != std::string::npos);
  }
  CHECK(rendered_at_mark("token = \"s3cret\"\n@next").find("| @next") != std::string::npos);

  const auto source = Source::make("f", "a = s3cret");
  const auto earlier = error(source->range(0, 1), "m");
  source->conceal(source->range(4, 10));
  CHECK(render(earlier).find("s3cret") == std::string::npos);
}

TEST_CASE("no syntax error repeats a secret") {
  for (const auto* text : {"token = s3cret s3cret", "token = \"s3cret", "token \"s3cret\"",
                           "{\"token\": s3cret}", "token = 1s3cret"}) {
    const auto source = Source::make("f", text, {"token"});
    Diagnostics diagnostics;
    CHECK_FALSE(diagnostics.take(parse_native(source)));
    CHECK_FALSE(diagnostics.take(parse_hcl1_data(source)));
    CHECK_FALSE(diagnostics.take(parse_json_data(source)));
    CHECK(diagnostics.render(Severity::error).find("s3cret") == std::string::npos);
  }
}

TEST_CASE("a missing comma is named in every syntax") {
  const auto source = [](std::string text) { return Source::make("f", std::move(text)); };
  for (const auto& fault :
       {parse_native(source("a = [1\n2]")).error(), parse_native(source("a = f(b c)")).error(),
        parse_native(source("a = {b = 1 c = 2}")).error(), parse_hcl1_data(source("a = [{} {}]")).error(),
        parse_json_data(source(R"({"a": 1 "b": 2})")).error()}) {
    CHECK(fault.hint == "is a comma missing before this?");
  }
}

TEST_CASE("did you mean offers only what is near") {
  static constexpr std::array<std::string_view, 5> known{"name", "tags", "to", "canary_tags", "interval"};
  check_examples([](const std::string& given) { return did_you_mean(given, known); },
                 {
                     {"tag", R"(did you mean "tags"?)"},
                     {"nmae", R"(did you mean "name"?)"},
                     {"CanaryTags", R"(did you mean "canary_tags"?)"},
                     {"intervall", R"(did you mean "interval"?)"},
                     {"port", ""},
                     {"x", ""},
                 });
}

TEST_CASE("repeats are kept once, and a flood is counted") {
  Diagnostics diagnostics;
  diagnostics.add(warning({}, "w"));
  diagnostics.add(warning({}, "w"));
  CHECK_FALSE(diagnostics.has_errors());
  for (std::size_t i = 0; i < limits::diagnostics + 2; ++i) diagnostics.add(error({}, std::to_string(i)));
  CHECK(diagnostics.render(Severity::warning) == "warning: w");
  CHECK(diagnostics.render(Severity::error).ends_with("error: 49\nand 2 more errors"));
}

}  // namespace
}  // namespace consul_sync::hcl::testing
