#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

TEST_CASE("operators bind and convert as HCL says") {
  check_outcomes({
      {"1 + 2 * 3 - 4 / 2", "5"},
      {"10 - 2 - 3", "5"},
      {"2 * 3 % 4", "2"},
      {"-2 * -(1 + 2)", "6"},
      {"1 < 2 == 2 >= 2", "true"},
      {"true || false && false", "true"},
      {"!true == false", "true"},
      {R"("2" + "0.5")", "2.5"},
      {R"(1 == "1")", "false"},
      {"[1, {a = null}] == [1, {a = null}]", "true"},
      {"1 + true", "1:5: expected a number, found a bool"},
      {"null + 1", "1:1: expected a number, found null"},
      {R"("a" < "b")", "1:1: expected a number, found a string that is not one"},
      {"false && [][0]", "1:12: the list is empty"},
  });
}

TEST_CASE("numbers round and print as Nomad's do") {
  check_outcomes({
      {"0.1 + 0.2", "0.3"},
      {"0.1 + 0.7", "0.8"},
      {"1 / 3", "0." + repeated("3", 154) + "5"},
      {"9007199254740993 + 2", "9007199254740995"},
      {"9223372036854775807 * 10", "92233720368547758070"},
      {"[1e21, 1.5e-7, 1.e2, 007]", "[1000000000000000000000,0.00000015,100,7]"},
      {"[-7 % 3, 7 % -3, 5 % 0, 5.5 % 2]", "[-1,1,5,1.5]"},
      {"[-0, 0 * -1, 0 - 0, -0 == 0]", "[-0,-0,0,true]"},
      {R"("a${1 / 0}")", R"("a+Inf")"},
      {"0 / 0", "1:1: the result is not a number"},
      {R"("0x10" + 0)", "1:1: expected a number, found a string that is not one"},
      {R"("" + 0)", "1:1: expected a number, found a string that is not one"},
  });
}

TEST_CASE("a conditional has the type that its results share") {
  check_outcomes({
      {R"(true ? 1 : "a")", R"("1")"},
      {R"(true ? [1] : ["a", "b"])", R"(["1"])"},
      {R"(true ? {a = 1, b = 2} : {a = "x", b = 3})", R"({"a":"1","b":2})"},
      {R"(true ? {a = 1} : {b = "x"})", R"({"a":"1"})"},
      {"true ? null : [1]", "null"},
      {"false ? 1 : true ? 2 : 3", "2"},
      {"true ? 1 : [][0]", "1"},
      {"true ? 1 : false", "1:8: the two results have no type in common: number and bool"},
      {"1 ? 2 : 3", "1:1: expected a bool, found a number"},
  });
}

TEST_CASE("collections, indexes and splats") {
  check_outcomes({
      {"{a = 1, a = 2, null = 3, 4 : 5\n(\"x\") = 6,}", R"({"4":5,"a":2,"null":3,"x":6})"},
      {R"([[1, 2]][0]["1"])", "2"},
      {"[{a = 1}].0.a", "1"},
      {"{größe = 1}.gro\u0308ße", "1"},
      {"[{a = [1]}, {a = [2]}][*].a[0]", "[1,2]"},
      {"[{a = [1]}, {a = [2]}].*.a[0]", "[1]"},
      {"[null[*], 1[*]]", "[[],[1]]"},
      {"[1][1]", "1:4: the index must be a whole number from 0 to 0"},
      {"[1].a", "1:4: a list has no attributes"},
      {"{a = 1}.b", R"(1:8: there is no key "b")"},
      {"null[0]", "1:5: null cannot be indexed"},
      {"{a.b = 1}", "1:2: this key is ambiguous"},
  });
}

TEST_CASE("for expressions") {
  check_outcomes({
      {"[for i, v in [5, 6, 7] : i * v if v != 6]", "[0,14]"},
      {"{for k, v in {b = 1, a = 2} :\n v => k}", R"({"1":"b","2":"a"})"},
      {"{for v in [1, 2, 3] : v % 2 => v...}", R"({"0":[2],"1":[1,3]})"},
      {"[for v in [1] : [for v in [v + 1] : v]]", "[[2]]"},
      {"[for format in [1] : format]", "[1]"},
      {R"({for v in [1, 2] : "k" => v})", R"(1:20: two items have the key "k")"},
      {"[for v in null : v]", "1:11: expected a list or a map to loop over, found null"},
  });
}

TEST_CASE("templates") {
  check_outcomes({
      {R"("${[1]}")", "[1]"},
      {R"("${1}${true}")", R"("1true")"},
      {R"("\t\"\\\u00e9\U0001F600")", R"("\t\"\\é😀")"},
      {R"("$${a} %%{b} $$a $$${c} 5% $")", R"("${a} %{b} $$a $${c} 5% $")"},
      {R"("a ${~ "b" ~} c")", R"("abc")"},
      {R"("${"${"deep"}er"}!")", R"("deeper!")"},
      {R"("%{ if false }a%{ else }b%{ endif }%{ if false }c%{ endif }")", R"("b")"},
      {R"("%{ for k, v in {a = 1, b = 2} }${k}=${v};%{ endfor }")", R"("a=1;b=2;")"},
      {R"("e${"\u0301"}" == "é")", "true"},
      {"<<T\n a\\n \"${1}\"\nT", R"(" a\\n \"1\"\n")"},
      {"<<T\nT\n", R"("")"},
      {"<<-T\n    a\n\n      ${1}\n  T\n", R"("a\n\n  1\n")"},
      {"<<T\n%{ for v in [1, 2] ~}\n  - ${v}\n%{ endfor ~}\nT\n", R"("  - 1\n  - 2\n")"},
      {R"("a${null}")", "1:5: expected a string, found null"},
      {R"("a${[]}")", "1:5: expected a string, found a list"},
  });
}

TEST_CASE("an undefined reference is an error, or what the hook makes of its text") {
  check_outcomes(
      {{"[attr.a]", "1:2: this name is not defined here"}, {"f(1)", "1:1: functions cannot be called here"}});
  check_outcomes(
      {
          {R"("a${NOMAD_PORT_x}")", R"json("a(NOMAD_PORT_x)")json"},
          {R"(meta["a b"].0.c-d)", R"json("(meta[\"a b\"].0.c-d)")json"},
          {R"("${ a.b }${ c }${~ d }")", R"json("( a.b )( c )(d)")json"},
          {R"([for a in [{b = 1}] : "${ a.b }${ a["b"] }"])", R"(["11"])"},
          {"a.b[1 + 1]", "1:4: a string cannot be indexed"},
      },
      {.on_undefined = [](std::string_view text) { return Value::string("(" + std::string{text} + ")"); }});
}

TEST_CASE("lazy definitions come in any order, and fail only when needed") {
  Scope scope;
  const auto document =
      with_locals("a = local.b + var.n\nb = 2\nbroken = [][0]\nx = local.y\ny = [local[\"x\"]]\n", scope);
  scope.define("var", "n", Value::number(Number{1}));
  scope.declare("empty");
  check_examples([&](const std::string& text) { return outcome(text, scope); },
                 {
                     {"local.a", "3"},
                     {"[for k in [\"b\"] : local[k]]", "[2]"},
                     {"[var, \"${ empty }\"]", R"([{"n":1},{}])"},
                     {"[for var in [5] : [var, local.a]]", "[[5,3]]"},
                     {"local.broken", "3:12: the list is empty"},
                     {"local.x", "5:6: local.x refers to itself: local.x -> local.y -> local.x"},
                     {"true ? local.b : local.x", "2"},
                     {"empty.z", R"(1:1: "empty.z" is not defined)"},
                 });
}

TEST_CASE("types are read, and values converted to them") {
  const auto converted = [](const std::string& text) {
    const auto document = native(text);
    Diagnostics diagnostics;
    const auto pair = document.body(Scope{}).attributes(diagnostics);
    const auto type = pair.at(0).expression.as_type();
    if (!type) return type.error().message;
    const auto value = pair.at(1).expression.evaluate(*type);
    return value ? to_string(value->type()) + " " + to_json(*value) : value.error().message;
  };
  check_examples(converted,
                 {
                     {"t = list(any)\nv = [1, \"a\", null]", R"(list(string) ["1","a",null])"},
                     {"t = set(number)\nv = [10, \"9\", 10]", "set(number) [9,10]"},
                     {"t = set(list(number))\nv = [[9], [10], [9]]", "set(list(number)) [[10],[9]]"},
                     {"t = map(any)\nv = {a = [1], b = []}", R"(map(list(number)) {"a":[1],"b":[]})"},
                     {"t = object({b = bool, a = any})\nv = {a = 1, b = \"true\", c = 2}",
                      R"(object({a = number, b = bool}) {"a":1,"b":true})"},
                     {"t = tuple([string])\nv = null", "tuple([string]) null"},
                     {"t = tuple([string])\nv = []", "expected a list of length 1, found one of length 0"},
                     {"t = list(any)\nv = [1, []]", "the items of a list must be of one type"},
                     {"t = map(list(number))\nv = {k = [1, true]}",
                      R"(key "k": item 2: expected a number, found a bool)"},
                     {"t = object({a = any})\nv = {}", R"(the key "a" is missing)"},
                     {"t = list\nv = 1", "list needs the type of its items"},
                     {"t = \"string\"\nv = 1", "expected a type"},
                 });
}

}  // namespace
}  // namespace consul_sync::hcl::testing
