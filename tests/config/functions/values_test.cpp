// Every expected value here is what Nomad 1.11.3 gives.

#include <string>

#include "config/functions/functions.h"
#include "config/hcl/evaluating.h"

namespace consul_sync::hcl::testing {
namespace {

constexpr auto fails = R"("fails")";

void check_as_in_nomad(std::initializer_list<Example> examples) {
  check_examples(
      [](const std::string& text) {
        return outcome("try(" + text + ", " + fails + ")", Scope{{.functions = functions::nomad()}});
      },
      examples);
}

TEST_CASE("lists") {
  check_as_in_nomad({
      {"chunklist([1, 2, 3], 2)", "[[1,2],[3]]"},
      {"chunklist([1, 2], 0)", "[[1,2]]"},
      {"coalescelist([], [1], [2])", "[1]"},
      {R"(compact(["a", "", null, 1]))", R"(["a","1"])"},
      {R"(concat([1], ["a"]))", R"([1,"a"])"},
      {R"(concat(range(1), split(",", "a")))", R"(["0","a"])"},
      {R"([contains([1], 1), contains([1], "1")])", "[true,false]"},
      {"contains([1], null)", fails},
      {R"(distinct(["b", 1, "b", "1"]))", R"(["b","1"])"},
      {"[element([1, 2], 3), element([1, 2], -2)]", "[2,1]"},
      {"element([], 0)", fails},
      {"flatten([[1, [2]], null, { a = [3] }])", R"([1,2,null,{"a":[3]}])"},
      {R"(index(["a", "b"], 1))", R"("b")"},
      {R"(index(["a", "b"], "b"))", fails},
      {"length([1, 2])", "2"},
      {R"(length("ab"))", fails},
      {"length({ a = 1 })", fails},
      {"[range(3), range(2, -1), range(1, 2, 0.5)]", "[[0,1,2],[2,1,0],[1,1.5]]"},
      {"range(1025)", fails},
      {"slice([1, 2, 3], 1, 3)", "[2,3]"},
      {"slice([1], 0, 2)", fails},
      {R"(sort([10, 9, "B", "a"]))", R"(["10","9","B","a"])"},
  });
}

TEST_CASE("maps and sets") {
  check_as_in_nomad({
      {"[keys({ b = 1, a = 2 }), values({ b = 1, a = 2 })]", R"([["a","b"],[2,1]])"},
      {R"([lookup({ a = 1 }, "a", 2), lookup({}, "a", 2)])", "[1,2]"},
      {R"(lookup(convert({}, map(string)), "a", 2))", R"("2")"},
      {R"(lookup({ a = 1 }, "a"))", fails},
      {R"(lookup({ a = 1 }, "a", null))", fails},
      {R"(merge({ a = 1, b = 1 }, null, { b = "x" }))", R"({"a":1,"b":"x"})"},
      {"merge([{ a = 1 }, { b = 2 }]...)", R"({"a":1,"b":2})"},
      {R"(zipmap(["a", "b", "a"], [1, 2, 3]))", R"({"a":3,"b":2})"},
      {R"(zipmap(["a"], []))", fails},
      {"setunion([10, 9], [9])", "[9,10]"},
      {R"(setunion([10, 9], ["a"]))", R"(["10","9","a"])"},
      {"setintersection([1, 2, 3], [3, 2], [2, 3, 4])", "[2,3]"},
      {R"(setproduct(["b", "a"], [1, 2]))", R"([["b",1],["b",2],["a",1],["a",2]])"},
      {"setproduct(setunion([9, 10]), [true])", "[[10,true],[9,true]]"},
      {R"([for k, v in setunion(["b", "a"]) : k])", R"(["a","b"])"},
      {R"(false ? ["a"] : setunion([1]))", "[1]"},
  });
}

TEST_CASE("strings") {
  check_as_in_nomad({
      {R"([upper("straße é"), lower("ÉA"), title("a-b c_d é")])", R"(["STRAßE É","éa","A-B C_d É"])"},
      {R"([chomp("a\n\r\n"), trimspace("\u00a0 a\t"), trim("éxaé", "xé")])", R"(["a","a","a"])"},
      {R"([trimprefix("aab", "a"), trimsuffix("abb", "b"), trimsuffix("a", "ba")])", R"(["ab","ab","a"])"},
      {R"(indent(2, "a\nb"))", R"("a\n  b")"},
      {R"(join("-", ["a"], [1, true]))", R"("a-1-true")"},
      {R"(join("-", [null]))", fails},
      {R"([replace("a/b/", "/b/", "x"), replace("aé", "", "-")])", R"(["ax","-a-é-"])"},
      {R"([split(",", "a,,b"), split(",", ""), split("", "aé")])", R"([["a","","b"],[""],["a","é"]])"},
      {R"([reverse("a👩‍👧b"), strrev("ab"), strlen("a👩‍👧b")])", R"(["b👩‍👧a","ba",3])"},
      {"reverse([1, 2])", fails},
      {R"([substr("hello", 1, 3), substr("hello", -2, 0), substr("hello", 9, -1)])", R"(["ell","lo",""])"},
      {R"x(regex_replace("ab cd", "(\\w)(?P<n>\\w)", "$${n}$1$1x$$"))x", R"("ba$ dc$")"},
      {R"(regex_replace("baaé", "a*", "-"))", R"("-b-é-")"},
      {R"(regex_replace("a", "(", ""))", fails},
  });
}

TEST_CASE("formats") {
  check_as_in_nomad({
      {R"(format("%5s|%-5s|%.1s|%q|%%", "é", "a", "éa", "a"))", R"("    é|a    |é|\"a\"|%")"},
      {R"(format("%03d %+d %x %#X %#o %b", 7, 7, -255, 255, 8, 5))", R"("007 +7 -ff 0XFF 010 101")"},
      {R"(format("%.2f %08.3f %e %g", 2.675, -1.5, 1500, 1e-5))", R"("2.67 -001.500 1.500000e+03 1e-05")"},
      {R"(format("%v %v %v %v %#v %t", 1000000, 0.5, [1], null, "a", "true"))",
       R"("1e+06 0.5 [1] null \"a\" true")"},
      {R"(format("%[2]s %[1]s %s", "a", "b"))", R"("b a b")"},
      {R"(format("%d", 1.5))", fails},
      {R"(format("%s", null))", fails},
      {R"(format("%s"))", fails},
      {R"(format("a", 1))", fails},
      {R"(formatlist("%s:%d", ["a", "b"], 80))", R"(["a:80","b:80"])"},
      {R"(formatlist("%s%s", ["a"], []))", fails},
  });
}

TEST_CASE("numbers") {
  check_as_in_nomad({
      {R"([abs(-1.5), ceil(-0.5), floor(-0.5), signum(-3), min(2, "1"), max([1, 3]...)])",
       "[1.5,0,-1,-1,1,3]"},
      {"signum(1.5)", fails},
      {"[pow(2, 10), pow(2, 0.5), pow(1.1, 10), pow(2, 64), log(8, 2)]",
       "[1024,1.4142135623730951,2.593742460100002,18446744073709550000,3]"},
      {"length([1]) / length([1, 2, 3])", "0.33333333333333333334"},
      {R"([parseint("-ff", 16), parseint("Zz", 62)])", "[-255,3817]"},
      {R"(parseint("12", 2))", fails},
  });
}

TEST_CASE("encodings and hashes") {
  check_as_in_nomad({
      {R"([base64encode("é?"), base64decode("YQ\n=="), base64decode("")])", R"(["w6k/","a",""])"},
      {R"(base64decode("YQ"))", fails},
      {R"(base64decode("/w=="))", fails},
      {R"(urlencode("a b/~*é"))", R"("a+b%2F~%2A%C3%A9")"},
      {R"(jsonencode({ b = "<\n", a = [null, 1.5] }))", R"("{\"a\":[null,1.5],\"b\":\"\\u003c\\n\"}")"},
      {"jsonencode(1 / 0)", fails},
      {R"(jsondecode("{\"a\": [1e2, \"$${b}\"]}"))", R"({"a":[100,"${b}"]})"},
      {R"(jsondecode("{a}"))", fails},
      {R"(csvdecode("a,b\r\n1,\"x,\"\"y\"\n\n2,"))", R"([{"a":"1","b":"x,\"y"},{"a":"2","b":""}])"},
      {R"(csvdecode("a,b\n1"))", fails},
      {R"([md5("a"), sha1("a")])",
       R"(["0cc175b9c0f1b6a831c399e269772661","86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"])"},
      {R"(sha256("a"))", R"("ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb")"},
      {R"(substr(sha512("a"), 96, -1))", R"("f369fbbbce8c12cfc7957b2652fe9a75")"},
      {R"(uuidv5("dns", "a"))", R"("4f3f2898-69e3-5a0d-820a-c4e87987dbce")"},
      {R"(uuidv5("743ac3c0-3bf7-4a5b-9e6c-59360447c757", "a"))", R"("8de1bc2d-6a48-57b6-b1d2-7d727a811785")"},
      {R"(uuidv5("other", "a"))", fails},
  });
}

TEST_CASE("networks, times and paths") {
  check_as_in_nomad({
      {R"([cidrhost("10.1.2.3/8", 5), cidrhost("10.0.0.0/8", -1), cidrhost("fd00::/64", 17)])",
       R"(["10.0.0.5","10.255.255.255","fd00::11"])"},
      {R"(cidrhost("10.0.0.0/30", 4))", fails},
      {R"([cidrnetmask("10.0.0.0/12"), cidrsubnet("10.0.0.0/8", 8, 2)])", R"(["255.240.0.0","10.2.0.0/16"])"},
      {R"(cidrsubnets("10.0.0.0/8", 4, 8, 4))", R"(["10.0.0.0/12","10.16.0.0/16","10.32.0.0/12"])"},
      {R"(cidrsubnets("10.0.0.0/8", 1, 1, 1))", fails},
      {R"(formatdate("EEE D MMM YY H:mm aa ZZZ 'o''k'", "2024-02-29T00:05:09Z"))",
       R"("Thu 29 Feb 24 12:05 am UTC o'k")"},
      {R"(formatdate("YYYY", "2023-02-29T00:00:00Z"))", fails},
      {R"(timeadd("1999-12-31T23:59:59.75-03:30", "250ms"))", R"("2000-01-01T00:00:00-03:30")"},
      {R"([basename("a/b.c/"), basename(""), dirname("/a/../b//c"), dirname("a"), abspath("/a/../b/")])",
       R"(["b.c",".","/b",".","/b"])"},
  });
}

TEST_CASE("recovering and converting") {
  check_as_in_nomad({
      {"[try({}.a, [][0], 3), can(1), can({}.a), try(nope(), 4)]", "[3,true,false,4]"},
      {R"([coalesce(null, "", "a"), coalesce(1, "a")])", R"(["","1"])"},
      {"coalesce(null)", fails},
      {R"(convert(["1"], list(number)))", "[1]"},
  });
}

}  // namespace
}  // namespace consul_sync::hcl::testing
