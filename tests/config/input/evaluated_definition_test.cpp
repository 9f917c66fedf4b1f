#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "base/redaction.h"
#include "config/input/jobs.h"
#include "consul_sync/definition.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

/// A definition of `web` with the variable `v`, and the sensitive variable `s`.
std::string evaluated_web(const std::string& lines) {
  return R"(variable "v" { default = "dev" }
variable "s" {
  sensitive = true
  default = "pa55-w0rd"
}
service {
name = "web"
)" + lines +
         "\n}\n";
}

TEST_CASE("a definition is evaluated only if it has a variable, locals or dynamic block at its top level") {
  const std::string service = "service {\nname = \"web\"\ntags = [\"${1 + 1}\"]\n}\n";
  for (const std::string block :
       {"variable \"v\" { default = 1 }", "locals {}", "dynamic \"service\" {\nfor_each = []\ncontent {}\n}"})
    CHECK(first_service(load_job(service + block)).tags == Tags{"2"});
  for (const std::string other : {"", "locals = 1"})
    CHECK(first_service(load_job(service + other)).tags == Tags{"${1 + 1}"});

  CHECK(error_of(load_job("locals {}\nservice { name = \"a\", port = 1 }")) == containing("j.hcl:2:"));
  CHECK(error_of(load_job("locals { a = 1 + 1 }")) == containing("no job and no service"));
  CHECK(error_of(load_job("service {\ndynamic \"check\" {}\n}")) == containing("add: locals {}"));
}

TEST_CASE("evaluation changes nothing in a definition that has no expressions") {
  const std::string plain =
      R"(services = [{ Name = "a", Port = 1, checks = [{ ttl = "1m" }, { ttl = "2m" }] }]
service {
  name = "b"
  port = 2
  enableTagOverride = true
  weights = { passing = 3 }
  meta { k = "v" }
  tagged_addresses "lan" { address = "10.0.0.1" }
  tagged_addresses "wan" { address = "10.0.0.2" }
  connect {
    sidecar_service {
      proxy { upstreams = [{ destination_name = "a", local_bind_port = 9 }] }
    }
  }
}
check {
  id = "c"
  service_id = "b"
  ttl = "1m"
}
)";
  const auto read = [](const std::string& text) {
    auto services = must(load_job(text)).workloads.at(0).services;
    for (auto& service : services) service.origin.clear();
    return services;
  };
  CHECK(read(plain).size() == 2);
  CHECK((read(plain + "locals {}") == read(plain)));
}

TEST_CASE("a definition's variables have a job's precedence and errors") {
  const TempDir dir;
  const auto text = evaluated_web("tags = [var.v]");
  input::Options options;
  CHECK(must(load_job(text, options)).variables == input::Loaded::Variables::from_defaults);
  options.environment = {{"NOMAD_VAR_v", "env"}};
  CHECK(must(load_job(text, options)).variables == input::Loaded::Variables::from_outside);
  CHECK(first_service(load_job(text, options)).tags == Tags{"env"});
  options.var_files.emplace_back(dir.write("v.hcl", "v = \"file\""));
  CHECK(first_service(load_job(text, options)).tags == Tags{"file"});
  options.vars = {"v=flag"};
  CHECK(first_service(load_job(text, options)).tags == Tags{"flag"});
  CHECK(must(load_job(text, options)).warnings.empty());

  CHECK(first_service(load_job(evaluated_web("port = var.v"), {.vars = {"v=80"}})).port == 80);
  CHECK(error_of(load_job(text, {.vars = {"w=1"}})) == containing("the definition does not declare"));
  CHECK(error_of(load_job("variable \"u\" {}\n" + text)) == containing("--var u=VALUE"));
  for (const std::string key : {"address", "tags", "meta", "check", "tagged_addresses"})
    CHECK(error_of(load_job(evaluated_web(key + " = var.w"))) == containing(R"("var.w" is not defined)"));
  CHECK(must(definition::parse(text, "d.hcl", {.values = {{"v", "lib"}}}))
            .workloads.at(0)
            .services.at(0)
            .tags == Tags{"lib"});
}

TEST_CASE(
    "dynamic blocks make services, checks and roles, and a secret beside a name does not mark the name") {
  const auto loaded = must(load_job(evaluated_web("") + R"(locals {
  all = merge({ a = { port = 1, key = var.s } }, { b = { port = 2, key = "" } })
}
dynamic "service" {
  for_each = flatten([for name, each in local.all : [merge(each, { name = name })]])
  content {
    name = service.value.name
    port = lookup(service.value, "port", 0)
    token = service.value.key
    dynamic "check" {
      for_each = service.value.key == "" ? [] : ["1m", "2m"]
      content { ttl = check.value }
    }
    dynamic "role" {
      for_each = ["primary"]
      content {
        tags = [role.value]
        http = "http://h:1/${var.s}"
      }
    }
  }
})"));
  const auto& services = loaded.workloads.at(0).services;
  REQUIRE(services.size() == 3);
  CHECK(services[1].name == "a");
  CHECK(services[1].token.reveal() == "pa55-w0rd");
  CHECK(services[1].checks.size() == 2);
  CHECK(services[2].port == 2);
  CHECK(services[2].checks.empty());
  CHECK(services[2].roles.size() == 1);
}

TEST_CASE("a sensitive value is refused wherever it would be published, however it gets there") {
  for (const std::string line : {
           "id = var.s",
           R"(address = "${var.s}.example.org")",
           "tags = [upper(var.s)]",
           R"(tags = split("-", var.s))",
           "tags = concat([\"a\"], [var.s])",
           R"(tags = [for part in split("-", var.s) : part])",
           R"(tags = ["%{for part in [var.s]}${part}%{endfor}"])",
           "tags = [try(var.s, 1)]",
           "tags = [true ? var.s : 1]",
           "tags = [jsonencode({ a = [var.s] })]",
           "tags = keys({ (var.s) = 1 })",
           "tags = [for key, one in { for k in [var.s] : k => 1 } : key]",
           "tags = convert([strlen(var.s)], list(string))",
           "port = strlen(var.s) + 1",
           "meta { token = var.s }",
           R"(meta = { (var.s) = "x" })",
           "dynamic \"tagged_addresses\" {\nfor_each = [1]\nlabels = [var.s]\ncontent { port = 1 }\n}",
           R"(check = { ttl = "1m", notes = var.s })",
           R"(node = { name = "n", address = var.s })",
       }) {
    CAPTURE(line);
    const auto error = error_of(load_job(evaluated_web(line)));
    CHECK(error == containing("cannot come from a sensitive variable"));
    CHECK(error != containing("w0rd"));
  }
}

TEST_CASE("no error shows a sensitive value") {
  const TempDir dir;
  const auto with_var_file = [&](const std::string& text) {
    return error_of(load_job(evaluated_web(""), {.var_files = {dir.write("v.hcl", text)}}));
  };
  for (const auto& error : {
           error_of(load_job(evaluated_web(R"(token = { a = 1 }[substr(var.s, 5, 4)])"))),
           error_of(load_job(evaluated_web(R"(token = file(var.s))"))),
           with_var_file("s = \"w0rd"),
           with_var_file("ss = \"w0rd\""),
           error_of(
               load_job("variable \"p\" {\nsensitive = true\ndefault = \"w0rd\n}\n" + evaluated_web(""))),
           error_of(load_job("variable \"p\" {\nsensitive = true\ntype = number\ndefault = \"w0rd\"\n}\n" +
                             evaluated_web(""))),
           error_of(load_job("variable \"p\" {\nsensitive = true\nvalidation {\ncondition = false\n"
                             "error_message = \"Not ${var.p}.\"\n}\n}\n" +
                                 evaluated_web(""),
                             {.vars = {"p=w0rd"}})),
       }) {
    CHECK(error == containing("error: "));
    CHECK(error != containing("w0rd"));
  }
}

TEST_CASE("what a file gives to a probe is hidden, and what it gives to a tag is not") {
  const TempDir dir;
  const std::filesystem::path key = dir.write("key", "k3y-in-a-path\n");
  dir.write("zone", "public-zone");
  const auto file = dir.write("web.hcl", evaluated_web(R"hcl(tags = [file("zone")]
check {
  http = "http://h:1/${trimspace(file("key"))}"
  body = base64encode(var.s)
  interval = "5s"
})hcl"));
  std::vector<input::Reads> reads;
  const auto service = first_service(input::load_all({file}, {}, &reads).at(0));
  const auto& probe = std::get<HttpProbe>(service.checks.at(0).probe);
  CHECK(service.tags == Tags{"public-zone"});
  CHECK(probe.url == "http://h:1/k3y-in-a-path");
  CHECK(redacted("public-zone: no /k3y-in-a-path, " + probe.body) ==
        "public-zone: no /[redacted], [redacted]");
  CHECK(reads.at(0).other_files.at(0) == key);

  dir.write(
      "web.hcl",
      evaluated_web(R"(check = { http = "http://h", interval = "5s", header = { K = [file("key")] } })"));
  CHECK(error_of(input::load(file, {})) == containing("trimspace(file(...))"));
}

}  // namespace
}  // namespace consul_sync::testing
