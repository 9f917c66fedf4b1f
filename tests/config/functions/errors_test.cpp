#include "config/functions/functions.h"
#include "config/hcl/evaluating.h"
#include "config/hcl/small_budget.h"

namespace consul_sync::hcl::testing {
namespace {

TEST_CASE("a bad call points at its fault") {
  check_outcomes(
      {
          {"uper(1)", R"(1:1: there is no function "uper")"},
          {"upper()", "1:1: upper takes 1 argument, not 0"},
          {"range(1, 2, 3, 4)", "1:1: range takes at most 3 arguments, not 4"},
          {"max(1...)", "1:5: expected a list before ..., found a number"},
          {R"(join("", [[]]))", "1:10: join: item 1: expected a string, found a list"},
          {R"(length("a"))", "1:8: length: expected a collection; for a string, use strlen"},
          {R"(format("%s %d", 1, "x"))",
           "1:20: format: for %d, expected a number, found a string that is not one"},
          {R"(jsondecode("[\n1,]"))",
           "1:12: jsondecode: at line 2, column 2 of the JSON: JSON allows no comma after the last item"},
          {"try([][0], {}.a)", R"(1:14: there is no key "a")"},
      },
      {.functions = functions::nomad()});
}

TEST_CASE("a function that is left out is an error that try cannot hide") {
  check_outcomes(
      {
          {R"(try(yamldecode("a"), 1))", "1:5: yamldecode: this function is not supported"},
          {"can(yamlencode(1))", "1:5: yamlencode: this function is not supported"},
          {"rsadecrypt(1, 2)", "1:1: rsadecrypt: this function is not supported"},
          {"uuidv4()",
           "1:1: uuidv4: this function is not supported, because its result would change on every pass"},
          {"bcrypt(1)",
           "1:1: bcrypt: this function is not supported, because its result would change on every pass"},
          {R"(true ? "unneeded" : uuidv4())", R"("unneeded")"},
      },
      {.functions = functions::nomad()});
}

TEST_CASE("calls nested to the depth limit fit on the stack") {
  std::string text = "l0 = 1\n";
  for (int i = 0; i < 10; ++i) {
    text += "l" + std::to_string(i + 1) + " = " + repeated("try(", 150) + "local.l" + std::to_string(i) +
            repeated(", 1)", 150) + "\n";
  }
  Scope scope{{.functions = functions::nomad()}};
  const auto document = with_locals(text, scope);
  CHECK(outcome("local.l10", scope).ends_with("evaluation goes deeper than the limit of 1000 levels"));
}

TEST_CASE("no function outruns the budget, even inside try") {
  for (const std::string text : {
           "setproduct(range(1000), range(1000), range(1000))",
           "setproduct([for i in range(100) : [1, 2]]...)",
           R"(format("%2000000000s", ""))",
           R"(format("%.2000000000d", 1))",
           R"(format("%.2000000000f", 1))",
           R"(formatlist("%100000s", range(1000)))",
           R"(indent(9000000000, "\n"))",
           R"(join(format("%20000s", ""), range(1000)))",
           R"(replace(format("%5000s", ""), "", format("%5000s", "")))",
           R"(regex_replace(format("%5000s", ""), " *x| ", ""))",
           "[for i in range(1000) : [for j in range(1000) : can([][0])]]",
       }) {
    INFO(text);
    const auto message =
        outcome("try(" + text + ", 1)", with_small_budget(Scope{{.functions = functions::nomad()}}));
    CHECK(message.find("evaluation needs more than the limit") != std::string::npos);
  }
}

}  // namespace
}  // namespace consul_sync::hcl::testing
