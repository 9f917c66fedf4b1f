#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

std::string sketch(const Data& data) {
  if (data.kind == Data::Kind::null) return "null";
  if (data.kind == Data::Kind::string) return "'" + std::string{data.text} + "'";
  if (data.kind == Data::Kind::boolean || data.kind == Data::Kind::number) return std::string{data.text};
  std::string inside;
  for (const auto& item : data.items) inside += sketch(item) + ";";
  for (const auto& member : data.members())
    inside += std::string{member.key} + "=" + sketch(member.value) + ";";
  return data.kind == Data::Kind::list ? "[" + inside + "]" : "{" + inside + "}";
}

auto sketch_with(Outcome<DataDocument> (*parse)(const SourcePtr&)) {
  return [parse](const std::string& text) {
    const auto document = parse(Source::make("test", text));
    return document ? sketch(document->root) : brief(document.error());
  };
}

TEST_CASE("JSON is read strictly") {
  check_examples(sketch_with(parse_json_data),
                 {
                     {"\xef\xbb\xbf{\"b\": [1, -0.5e+3, true, null],\r\n \"a\": {}, \"b\": \"${x}\"}",
                      "{b=[1;-0.5e+3;true;null;];a={};b='${x}';}"},
                     {R"("\"\/\n\u00e9\ud83d\ude00")", "'\"/\né😀'"},
                     {"[1,\n]", "1:3: JSON allows no comma after the last item"},
                     {"{\"a\": 1 // note\n}", "1:9: JSON allows no comments"},
                     {"{a: 1}", "1:2: expected a key in double quotes, found a name"},
                     {"{\"a\": [", "1:7: this [ is never closed"},
                     {"{} {}", R"(1:4: expected the end of the text, found "{")"},
                     {"01", "1:1: this is not a JSON number"},
                     {"1.e2", "1:1: this is not a JSON number"},
                     {"\"a\tb\"", "1:3: a control character in a string must be escaped"},
                     {R"("\ud83d")", "1:2: this escape is half of a surrogate pair"},
                     {"", "1:1: expected a JSON value, found the end of the text"},
                 });
}

TEST_CASE("HCL1 is read as data") {
  check_examples(
      sketch_with(parse_hcl1_data),
      {
          {"a { b = 1 c = true, } a = { \"d e\" = [1, {},] } # note", "{a={b=1;c=true;};a={d e=[1;{};];};}"},
          {"plugin \"raw_exec\" x\n{ driver.raw_exec.enable = \"1\" a.0-b = 2 }",
           "{plugin={raw_exec={x={driver.raw_exec.enable='1';a.0-b=2;};};};}"},
          {"a = [0x1F, 0xff, -0X10, 017, 0, -1.5, 1e3]", "{a=[31;255;-16;15;0;-1.5;1e3;];}"},
          {R"(a = "${f("x\n")} $${y} \x41\101\u00e9\t")", "{a='${f(\"x\\n\")} $${y} AAé\t';}"},
          {"a = <<T\r\n ${x}\r\nT\r\nb = <<-T\n  c\n   d\n  T", "{a=' ${x}\n';b='c\n d\n';}"},
          {"a = b", "1:5: expected a value, found a name"},
          {"a = 10s", "1:5: this is not a number"},
          {"a = 09", "1:5: this is not a number"},
          {"a b = 1", R"(1:5: expected "=" or "{", found "=")"},
          {"a {\n b = 1", "1:3: this { is never closed"},
          {R"(a = "\xff")", "1:5: this string's escapes do not make UTF-8"},
      });
}

TEST_CASE("data knows its positions, and the last of two keys is found") {
  const auto document = sure(parse_json_data(Source::make("test", "{\"a\": 0,\n \"a\": [1e3, 1.5]}")));
  CHECK(to_string(document.root.members()[1].key_range) == "test:2:2");
  CHECK(document.root.find("a")->items[1].range.text() == "1.5");
}

}  // namespace
}  // namespace consul_sync::hcl::testing
