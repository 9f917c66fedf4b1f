#include <fmt/format.h>

#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

// The attributes' values, or the syntax error.
std::string file_outcome(const std::string& text) {
  const auto document = parse_native(Source::make("test", text));
  if (!document) return brief(document.error());
  Diagnostics diagnostics;
  std::string out;
  for (const auto& attribute : document->body(Scope{}).attributes(diagnostics)) {
    out += fmt::format("{}={};", attribute.name, to_json(sure(attribute.expression.evaluate())));
  }
  return out;
}

TEST_CASE("a file reads the same however it was saved") {
  const std::string expected = R"(größe="a\n b\n";名前=[1,2];)";
  check_examples(
      file_outcome,
      {
          {"größe = <<-T\n  a\n   b\n  T\n名前 = [1, # one\n 2]\n", expected},
          {"größe = <<-T\r\n  a\r\n   b\r\n  T\r\n名前 = [1, # one\r\n 2]\r\n", expected},
          {"\xef\xbb\xbfgröße\t=\t<<-T\n\ta\n\t b\n\tT\n/* a\nb */ 名前 = [1, 2] // no last newline",
           expected},
          {"", ""},
      });
}

TEST_CASE("what is not UTF-8 is refused, with the cause") {
  check_examples(file_outcome,
                 {
                     {std::string{"\xff\xfe"
                                  "a\0=\0",
                                  6},
                      "1:1: the input is UTF-16, not UTF-8"},
                     {std::string{"\0a\0=", 4}, "1:1: the input is UTF-16, not UTF-8"},
                     {"a = 1\n# caf\xe9\n", "2:6: the input is not UTF-8: it has the byte 0xe9 here"},
                     {"a = \"\xed\xa0\x80\"", "1:6: the input is not UTF-8: it has the byte 0xed here"},
                 });
}

TEST_CASE("lines that end in CR alone are refused, even after a comment") {
  for (const auto* text : {"a = 1\rb = 2\r", "# note\ra = 1\r", "a = 1 // note\rb = 2"}) {
    INFO(text);
    const auto source = Source::make("test", text);
    Diagnostics diagnostics;
    CHECK_FALSE(diagnostics.take(parse_native(source)));
    CHECK_FALSE(diagnostics.take(parse_hcl1_data(source)));
    for (const auto& fault : diagnostics.all())
      CHECK(fault.hint == "save the file with LF or CRLF line endings");
  }
  CHECK(file_outcome("# note\r\r\na = 1 # note\r") == "a=1;");
}

TEST_CASE("a syntax error says where, and what was expected") {
  check_examples(file_outcome,
                 {
                     {"a {\n  b {\n  }\n", "1:3: this { is never closed"},
                     {"a = 1\n}", "2:1: this } closes nothing"},
                     {"a = [1,\n", "1:5: this [ is never closed"},
                     {"a = [1\n 2]", R"(2:2: expected "," or "]", found a number)"},
                     {"a = {b = 1 c = 2}", R"(1:12: expected ",", a new line or "}", found a name)"},
                     {"a = 1 +\n 2", "1:8: expected an expression, found the end of the line"},
                     {"a = 1\nb = 2\na = 3", R"(3:1: "a" is set twice)"},
                     {"a = \"é日本\" x", "1:11: expected the end of the line, found a name"},
                     {"a = \"b\nc\"", "1:5: this string is not closed on its line"},
                     {R"(a = "\d")", "1:6: this backslash starts no known escape"},
                     {R"(a = "\u12")", "1:6: this escape needs 4 hexadecimal digits"},
                     {R"(a = "\ud800")", "1:6: this escape is not a Unicode character"},
                     {R"(a = "${B:-c}")", R"(1:9: expected "}", found ":")"},
                     {R"(a = "%{ if true }")", "1:6: this directive is never closed"},
                     {R"(a = "%{ endfor }")", "1:6: this directive has no matching start"},
                     {R"(a = "%{ if true }%{ endfor }")", "1:18: expected %{ endif } before this"},
                     {"a = <<T\nb\n", "1:5: this heredoc is never closed"},
                     {"a = <<T \nT\n", "1:8: expected the end of the line, found a space"},
                     {"/* a", "1:1: this comment is never closed"},
                     {"a = 10s", "1:5: this is not a number"},
                     {"a = b.0.1", "1:7: two indexes cannot be chained with dots"},
                     {"a = “b”", "1:5: expected an expression, found the character U+201C"},
                     {"a\u00a0= 1", R"(1:2: expected "=" or "{", found the character U+00A0)"},
                     {"a.b = 1", R"(1:2: expected "=" or "{", found ".")"},
                     {"\"a\" = 1", "1:1: expected the name of an attribute or block, found a string"},
                     {"a \"${b}\" {}", "1:3: a block's label cannot be computed"},
                 });
}

}  // namespace
}  // namespace consul_sync::hcl::testing
