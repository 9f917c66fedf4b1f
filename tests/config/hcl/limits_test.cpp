#include <fmt/format.h>

#include "config/hcl/bounds.h"
#include "config/hcl/evaluating.h"
#include "config/hcl/small_budget.h"

namespace consul_sync::hcl::testing {
namespace {

bool names_limit(const std::string& message, std::size_t limit) {
  return message.find(fmt::format("limit of {} ", limit)) != std::string::npos;
}

// Evaluates the last of `count` locals, each made by `step` from the one before, which it calls {0}.
std::string last_of_chain(std::string_view first, std::string_view step, std::size_t count,
                          Scope scope = Scope{}) {
  auto text = fmt::format("l0 = {}\n", first);
  for (std::size_t i = 0; i < count; ++i) {
    text += fmt::format("l{} = {}\n", i + 1, fmt::format(fmt::runtime(step), fmt::format("local.l{}", i)));
  }
  const auto document = with_locals(text, scope);
  return outcome(fmt::format("local.l{}", count), scope);
}

TEST_CASE("nesting is limited in every syntax") {
  for (const auto* opening : {"(", "[", "{a=", "-", "!", "f(", "a[", "\"${", "true ? 1 : ", "[for a in ",
                              "1 || 1 && 1 + 1 * (", "<<T\n${"}) {
    INFO(opening);
    CHECK(names_limit(outcome(repeated(opening, 5000)), limits::nesting));
  }
  CHECK(names_limit(outcome('"' + repeated("%{if true}", 5000) + '"'), limits::nesting));
  const auto source = [](std::string_view opening) { return Source::make("test", repeated(opening, 5000)); };
  CHECK(names_limit(parse_native(source("a {\n")).error().message, limits::nesting));
  CHECK(names_limit(parse_json_data(source("[{\"a\":")).error().message, limits::nesting));
  CHECK(names_limit(parse_hcl1_data(source("a = [{")).error().message, limits::nesting));
  CHECK(names_limit(parse_hcl1_data(source("a ")).error().message, limits::nesting));

  const auto deepest = repeated("[", limits::nesting - 1) + "1" + repeated("]", limits::nesting - 1);
  CHECK(outcome(deepest) == deepest);
}

TEST_CASE("long chains of operators and steps take no stack") {
  CHECK(outcome("0" + repeated(" + 1 * 1", 20'000)) == "20000");
  CHECK(outcome("[1]" + repeated(".*[0]", 20'000)) == "1");
  CHECK(names_limit(outcome("[1]" + repeated("[*]", 20'000)), limits::evaluation_depth));
}

TEST_CASE("a chain of locals is limited in depth, and so is the value it builds") {
  CHECK(last_of_chain("0", "{0} + 1", 400) == "400");
  for (const auto* step :
       {"{0}", "\"a${{{0}}}\"", "[for v in [1] : {0}][0]", "true ? 1 : {0}", "{{for v in [1] : v => {0}}}"}) {
    INFO(step);
    CHECK(names_limit(last_of_chain("1", step, 1100), limits::evaluation_depth));
  }
  CHECK(names_limit(last_of_chain("1", "[{0}]", 300), limits::nesting));
  CHECK(names_limit(last_of_chain("1", "true ? null : [{0}]", 300), limits::nesting));
}

TEST_CASE("a value that doubles meets a limit") {
  constexpr auto mebibytes = limits::evaluation_bytes >> 20;
  CHECK(names_limit(last_of_chain("\"ab\"", "\"${{{0}}}${{{0}}}\"", 60, with_small_budget(Scope{})),
                    mebibytes));
  CHECK(names_limit(last_of_chain("1", "[{0}, {0}]", 60), mebibytes));
  CHECK(last_of_chain("3", "{0} * {0}", 60).ends_with("this number is out of range"));
  CHECK(outcome("1e999999999999") == "1:1: this number is out of range");
  CHECK(outcome("1e-999999999999") == "1:1: this number is out of range");
}

TEST_CASE("nested loops use up the budget, once and for all") {
  const auto scope = with_small_budget(Scope{});
  const auto loop = "%{for v in [" + repeated("1,", 100) + "]}";
  const auto message = outcome('"' + repeated(loop, 6) + repeated("%{endfor}", 6) + '"', scope);
  CHECK(names_limit(message, limits::evaluation_steps));
  CHECK(scope.exhausted());
  CHECK(outcome("1", scope) == message);
}

std::size_t count_blocks(const Body& body, Diagnostics& diagnostics) {
  static const Schema schema{.attributes = {"name"}, .blocks = {{"service"}}};
  const auto content = body.content(schema, diagnostics);
  for (const auto& attribute : content.attributes) diagnostics.take(attribute.expression.evaluate());
  auto count = content.blocks.size();
  for (const auto& block : content.blocks) count += count_blocks(block.body, diagnostics);
  return count;
}

std::string nested_dynamics(std::size_t levels) {
  return repeated("dynamic \"service\" {\nfor_each = [" + repeated("1,", 100) + "]\ncontent {\n", levels) +
         "name = \"web-${service.key}\"\n" + repeated("}\n}\n", levels);
}

TEST_CASE("ten thousand blocks are within the limits, and a million million are not") {
  Diagnostics diagnostics;
  CHECK(count_blocks(native(repeated("service { name = \"web\" }\n", 10'000)).body(Scope{}), diagnostics) ==
        10'000);
  CHECK(count_blocks(native(nested_dynamics(2)).body(Scope{}), diagnostics) == 10'100);
  CHECK_FALSE(diagnostics.has_errors());
  count_blocks(native(nested_dynamics(6)).body(with_small_budget(Scope{})), diagnostics);
  REQUIRE(diagnostics.all().size() == 1);
  CHECK(diagnostics.all().front().message.starts_with("evaluation needs more than the limit"));
}

TEST_CASE("in JSON, a label that many blocks share is paid for by each") {
  const auto text = R"({"group": {")" + repeated("x", 100'000) + R"(": [)" + repeated("{},", 1000) + "{}]}}";
  const auto document = sure(from_json(sure(parse_json_data(Source::make("test", text)))));
  Diagnostics diagnostics;
  CHECK(document.body(with_small_budget(Scope{}))
            .content({.blocks = {{"group", 1}}}, diagnostics)
            .blocks.empty());
  CHECK(names_limit(diagnostics.render(Severity::error), limits::evaluation_bytes >> 20));
}

TEST_CASE("an input is limited in size and in elements") {
  const auto large = Source::make("test", std::string(limits::source_bytes + 1, ' '));
  CHECK(render(parse_native(large).error()) ==
        "test:1:1: error: the input is larger than the limit of 32 MiB");
  // Each broken template counts for many elements.
  const auto json =
      sure(parse_json_data(Source::make("test", "{\"a\": [" + repeated("\"${[[[[[[[[[\",", 3000) + "1]}")));
  CHECK(names_limit(from_json(json).error().message, limits::source_elements));
}

}  // namespace
}  // namespace consul_sync::hcl::testing
