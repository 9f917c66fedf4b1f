#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

// HCL's own test suite, from Debian's golang-github-hashicorp-hcl-v2-dev. Each case is an input (NAME.hcl or
// NAME.hcl.json), a description of how to decode it (NAME.hcldec), and the expected result (NAME.t).
constexpr auto spec_suite = "/usr/share/gocode/src/github.com/hashicorp/hcl/v2/specsuite/tests";

Outcome<Document> load(const std::filesystem::path& path) {
  std::ifstream in{path};
  const auto source = Source::make(path.filename().string(), {std::istreambuf_iterator<char>{in}, {}});
  return path.extension() == ".json" ? from_json(sure(parse_json_data(source))) : parse_native(source);
}

Content read_spec(const Body& body, std::size_t labels) {
  Schema schema{.attributes = {"type", "value", "block_type", "labels"}, .blocks = {{"variables"}}};
  for (const auto* kind : {"object", "literal", "attr", "block", "block_list", "block_map"})
    schema.blocks.push_back({kind, labels});
  Diagnostics diagnostics;
  auto content = body.content(schema, diagnostics);
  REQUIRE(diagnostics.render(Severity::error) == "");
  return content;
}

std::vector<const Block*> blocks_of(const Content& content, std::string_view type) {
  std::vector<const Block*> found;
  for (const auto& block : content.blocks) {
    if (block.type == type) found.push_back(&block);
  }
  return found;
}

/// One block of a .hcldec file.
class Decoder {
 public:
  explicit Decoder(const Block& spec)
      : kind_(spec.type), content_(read_spec(spec.body, kind_ == "object" ? 1 : 0)) {
    if (!spec.labels.empty()) name_ = spec.labels.front().text;
    if (const auto* type = content_.attribute("block_type"))
      name_ = sure(type->expression.evaluate()).as_string();
    for (const auto& block : content_.blocks) inner_.emplace_back(block);
  }

  Value decode(const Body& body, Diagnostics& diagnostics) const {
    Schema schema;
    add_to(schema);
    return decode(body.content(schema, diagnostics), diagnostics);
  }

 private:
  void add_to(Schema& schema) const {
    if (kind_ == "attr") schema.attributes.emplace_back(name_);
    if (kind_.starts_with("block")) schema.blocks.push_back({name_, kind_ == "block_map" ? 1U : 0U});
    if (kind_ != "object") return;
    for (const auto& member : inner_) member.add_to(schema);
  }

  Value decode(const Content& content, Diagnostics& diagnostics) const {
    if (kind_ == "literal") return sure(content_.attribute("value")->expression.evaluate());
    if (kind_ == "attr") {
      const auto type = sure(content_.attribute("type")->expression.as_type());
      const auto* given = content.attribute(name_);
      return given != nullptr ? sure(given->expression.evaluate(type)) : Value::null(type);
    }
    Value::Entries entries;
    if (kind_ == "object") {
      for (const auto& member : inner_)
        entries.emplace_back(member.name_, member.decode(content, diagnostics));
      return Value::object(entries);
    }
    REQUIRE(kind_ != "block_list");  // Only a case with a syntax error has one.
    const auto blocks = blocks_of(content, name_);
    REQUIRE(!blocks.empty());
    if (kind_ == "block") return inner_.front().decode(blocks.front()->body, diagnostics);
    for (const auto* block : blocks)
      entries.emplace_back(block->labels.front().text, inner_.front().decode(block->body, diagnostics));
    return Value::map(entries.front().second.type(), entries);
  }

  std::string_view kind_;
  Content content_;
  std::string name_;
  std::vector<Decoder> inner_;
};

Value decode_case(const Document& input, const Document& spec, Diagnostics& diagnostics) {
  Scope scope;
  const auto top = read_spec(spec.body(scope), 0);
  for (const auto* variables : blocks_of(top, "variables")) {
    for (const auto& variable : variables->body.attributes(diagnostics)) {
      scope = scope.with(std::string{variable.name}, sure(variable.expression.evaluate()));
    }
  }
  return Decoder{top.blocks.back()}.decode(input.body(scope), diagnostics);
}

Content skim(const Body& body, Schema schema) {
  Diagnostics diagnostics;
  schema.others = Schema::Others::skip;
  return body.content(schema, diagnostics);
}

// Parsing stops at the first error, so only that one is compared.
void check_first_error(const Body& expected, const Diagnostics& diagnostics) {
  REQUIRE(diagnostics.all().size() == 1);
  const auto range = diagnostics.all().front().range;
  const auto first = skim(expected, {.blocks = {{"error"}}}).blocks.at(0);
  const auto from =
      skim(skim(first.body, {.blocks = {{"from"}}}).blocks.at(0).body, {.attributes = {"line", "column"}});
  const auto [line, column] = range.source->position(range.begin);
  CHECK(std::to_string(line) == to_json(sure(from.attribute("line")->expression.evaluate())));
  CHECK(std::to_string(column) == to_json(sure(from.attribute("column")->expression.evaluate())));
}

void run_case(const std::filesystem::path& input, const std::string& stem) {
  INFO(input.string());
  const auto spec = sure(load(stem + ".hcldec"));
  const auto test = sure(load(stem + ".t"));
  const auto expected =
      skim(test.body(Scope{}), {.attributes = {"result", "result_type"}, .blocks = {{"diagnostics"}}});
  Diagnostics diagnostics;
  const auto document = diagnostics.take(load(input));
  const auto value = document ? decode_case(*document, spec, diagnostics) : Value{};
  if (!expected.blocks.empty()) return check_first_error(expected.blocks.front().body, diagnostics);

  CHECK(diagnostics.render(Severity::error) == "");
  const auto* type = expected.attribute("result_type");
  if (type != nullptr) CHECK(to_string(value.type()) == to_string(sure(type->expression.as_type())));
  if (const auto* result = expected.attribute("result"))
    CHECK(to_json(value) == to_json(sure(result->expression.evaluate())));
}

TEST_CASE("HCL's spec suite") {
  REQUIRE_MESSAGE(std::filesystem::exists(spec_suite), "install golang-github-hashicorp-hcl-v2-dev");
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{spec_suite}) {
    const auto path = entry.path().string();
    if (!path.ends_with(".hcl") && !path.ends_with(".hcl.json")) continue;
    run_case(path, path.substr(0, path.rfind(".hcl")));
    ++count;
  }
  MESSAGE(count, " inputs of the spec suite");
  CHECK(count >= 16);
}

}  // namespace
}  // namespace consul_sync::hcl::testing
