#include <string>

#include "config/input/jobs.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

std::string job_with_variable(const std::string& declaration) {
  return "variable \"v\" {\n" + declaration + "\n}\n" + job_with_service("tags = [jsonencode(var.v)]");
}

TEST_CASE("a variable takes its default, the environment, the files in order, and then the flags") {
  const TempDir dir;
  const auto job = job_with_variable(R"(default = "default")");
  input::Options options;
  const auto value = [&] { return first_service(load_job(job, options)).tags.at(0); };
  CHECK(value() == R"("default")");
  options.environment = {{"NOMAD_VAR_v", "env"}, {"NOMAD_VAR_undeclared", "ignored"}};
  CHECK(value() == R"("env")");
  options.var_files.emplace_back(dir.write("my vars/é.hcl", "\xEF\xBB\xBFv = \"hcl\"\r\n"));
  CHECK(value() == R"("hcl")");
  options.var_files.emplace_back(dir.write("b.json", R"({"v": "${NOMAD_JOB_ID}"})"));
  CHECK(value() == R"("j")");
  options.vars = {"v=first", "v=a=b"};
  CHECK(value() == R"("a=b")");
}

TEST_CASE("a flag is text for a simple variable, and HCL for any other") {
  const struct {
    std::string declaration, flag, value;
  } rows[] = {
      {"", "[1]", R"("[1]")"},
      {"type = number", "007", "7"},
      {"default = false", "true", "true"},
      {"type = list(string)", "[1]", R"(["1"])"},
      {"default = []", "[1, 2]", "[1,2]"},
      {"type = map(number)", R"({ a = "1" })", R"({"a":1})"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.declaration);
    CHECK(
        first_service(load_job(job_with_variable(row.declaration), {.vars = {"v=" + row.flag}})).tags.at(0) ==
        row.value);
  }
}

TEST_CASE("a variable must have a value that fits") {
  const auto limited = job_with_variable(
      "type = number\nvalidation {\ncondition = var.v < 5\nerror_message = \"Too many.\"\n}");
  CHECK(error_of(load_job(limited)) == containing("--var v=VALUE"));
  CHECK(error_of(load_job(limited, {.vars = {"v=x"}})) == containing("--var v: "));
  CHECK(error_of(load_job(limited, {.vars = {"v=5"}})) == containing("Too many."));
  CHECK(error_of(load_job(limited, {.vars = {"v=4"}})).empty());
}

TEST_CASE("an empty file of variables does not mean the defaults") {
  const TempDir dir;
  CHECK(error_of(load_job(job_with_variable("default = 1"), {.var_files = {dir.write("v.hcl", "\n")}})) ==
        containing("v.hcl:1:1: error: this file of variables is empty"));
}

TEST_CASE("an undeclared variable is the same fault from a flag and from a file") {
  const TempDir dir;
  for (auto options :
       {input::Options{.vars = {"zone=1"}}, input::Options{.var_files = {dir.write("v", "zone = 1")}}}) {
    CHECK(error_of(load_job(job_with_service(""), options)) == containing(R"(variable "zone" {})"));
    CHECK(error_of(load_job(job_with_service("tags = ["), options)) != containing("zone"));
    options.allow_undeclared_vars = true;
    CHECK(joined(must(load_job(job_with_service(""), options)).warnings) == containing(R"("zone")"));
  }
}

TEST_CASE("HCL's JSON syntax has variables too") {
  const std::string job =
      R"json({"variable": {"v": {"type": "list(string)"}}, "locals": {"n": "${length(var.v)}"},
    "job": {"j": {"group": {"g": {"service": [{"tags": "${var.v}", "meta": {"n": "${local.n}"}}]}}}}})json";
  const auto service = first_service(load_job(job, {.vars = {R"(v=["a", "b"])"}}));
  CHECK(joined(service.tags) == "a|b");
  CHECK(service.meta == Meta{{"n", "2"}});
}

}  // namespace
}  // namespace consul_sync::testing
