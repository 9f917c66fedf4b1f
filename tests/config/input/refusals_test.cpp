#include <string>

#include "config/input/jobs.h"

namespace consul_sync::testing {
namespace {

std::string job_with_check(const std::string& lines) {
  return job_with_service("port = 80\ncheck {\ninterval = \"5s\"\ntimeout = \"1s\"\n" + lines + "\n}");
}

std::string job_with_task_service(const std::string& lines) {
  return job_with_group("task \"t\" {\nservice {\n" + lines + "\n}\n}");
}

std::string many_pairs(int count) {
  std::string pairs;
  for (int i = 0; i < count; ++i) pairs += "k" + std::to_string(i) + " = 1\n";
  return pairs;
}

TEST_CASE("a bad job is refused at the very place") {
  const struct {
    std::string text, place, words;
  } rows[] = {
      {job_with_service("tgs = []"), "5:1", R"(did you mean "tags"?)"},
      {job_with_group("srvice {}"), "3:1", R"(did you mean "service"?)"},
      {job_with_group("service = {}"), "3:1", "service"},
      {job_with_group("check {}"), "3:1", "does not belong"},
      {job_with_service(R"(tags = "a")"), "5:8", "list"},
      {job_with_service(R"(tags = ["a", null])"), "5:14", "expected a string"},
      {job_with_service("meta = { ok = 1, \"app.version\" = 2 }"), "5:18", "ASCII letters"},
      {job_with_service("meta {\nconsul-x = 1\n}"), "6:1", "reserves"},
      {job_with_service("canary_meta {\nv = \"" + std::string(513, 'x') + "\"\n}"), "6:1", "512"},
      {job_with_service("meta {\n" + many_pairs(57) + "}"), "5:1", "56"},
      {job_with_service("meta = {}\nmeta {}"), "6:1", "both as an attribute and as a block"},
      {job_with_group(R"(count = "1e99999")"), "3:9", "expected a number"},
      {job_with_service("port = 70000"), "5:8", "65535"},
      {job_with_group("network {\nport \"p\" { static = 70000 }\n}"), "4:12", "65535"},
      {job_with_group("network {\nport \"p\" {}\nport \"p\" {}\n}"), "5:6", "already a port"},
      {job_with_service(R"(address = "0.0.0.0")"), "5:1", "wildcard"},
      {job_with_service("address = \"h\"\naddress_mode = \"host\""), "5:11", "address_mode"},
      {job_with_service(R"(address_mode = "alloc")"), "3:1", "--alloc-address"},
      {job_with_service(R"(address_mode = "driver")"), "3:1", "only a task's"},
      {job_with_service(R"(tagged_addresses = { wan = "h:x" })"), "5:28", "address:port"},
      {job_with_service(R"(tagged_addresses = { wan_ipv4 = "${attr.ip}" })"), "5:33", "--attr"},
      {job_with_service(R"(port = "${meta.port}")"), "5:8", "--attr"},
      {job_with_service(R"(port = "htpp")", "network {\nport \"http\" {}\n}"), "5:8",
       R"(did you mean "http"?)"},
      {job_with_service(R"(port = "http")", "network {\nport \"http\" {}\n}"), "5:8", "--port http=NUMBER"},
      {job_with_service(R"(tags = ["${NOMAD_PORT_a_b}"])", "network {\nport \"a-b\" {}\n}"), "5:9",
       "--port a-b="},
      {job_with_service("", "service {\nname = \"s\"\n}"), "7:1", "already a service"},
      {job_with_service("", "service {\nprovider = \"nomad\"\n}"), "7:1", "same provider"},
      {job_with_task_service(R"(name = "a_b")"), "5:8", "inner dashes"},
      {job_with_task_service("port = 80"), "5:8", "label"},
      {job_with_task_service("port = \"p\"\nconnect { native = true }"), "4:1", "only a group's"},
      {job_with_service("connect {\nsidecar_service {}\n}"), "6:1", "bridge"},
      {job_with_service("connect {}"), "5:1", "exactly one"},
      {job_with_check(R"(type = "ping")"), "9:8", "http, tcp, grpc, script"},
      {job_with_check(R"(type = "http")"), "6:1", "needs a path"},
      {job_with_check("type = \"http\"\npath = \"https://h/\""), "10:8", "whole URL"},
      {job_with_check("type = \"http\"\npath = \"/100%\""), "10:8", "%25"},
      {job_with_check("type = \"script\"\ncommand = \"c\""), "6:1", "task"},
      {job_with_check("type = \"tcp\"\ninitial_status = \"up\""), "10:18", "passing"},
      {job_with_service("check {\ninterval = \"1d\"\n}"), "6:12", "not a duration"},
      {job_with_service("check {\ninterval = \"10ms\"\n}"), "6:1", "at least 1s"},
      {job_with_group("constraint {\nattribute = \"a\"\noperator = \"~=\"\n}"), "5:12", "regexp"},
      {job_with_group("constraint {\nattribute = \"a\"\nregexp = \"(\"\n}"), "3:1", "regular expression"},
      {job_with_group("constraint {\nattribute = \"a\"\nsemver = \"~> 1\"\n}"), "3:1", "range"},
      {job_with_group("") + job_with_group(""), "6:1", "only one job"},
      {"job \"j\" {}", "1:5", "at least one group"},
      {R"({"Job": {"ID": "j", "TaskGroups": [{"Name": "g", "Count": "2"}]}})", "1:59", "without quotes"},
      {R"({"ID": "j", "TaskGroups": [{"Name": "g", "ShutdownDelay": 1e99999}]})", "1:59", "duration"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.text);
    const auto message = error_of(load_job(row.text));
    CHECK(message == containing("j.hcl:" + row.place + ": error: "));
    CHECK(message == containing(row.words));
  }
}

TEST_CASE("a file of no known kind is an error, and never an empty set of services") {
  const struct {
    std::string text, words;
  } rows[] = {
      {"", "is empty"},
      {" \n# nothing yet\n", "is empty"},
      {"{}", "is empty"},
      {R"({"Name": "web", "Port": 80})", "neither a Nomad job nor"},
      {"servce {\nname = \"a\"\n}", R"(did you mean "service"?)"},
      {"job \"j\" {\ngroup \"g\" {\n", "j.hcl:"},
      {"service {\nname = \"a\"\n", "j.hcl:"},
      {"// a note\n/* another */ {\"services\": []}", "j.hcl:1:1: error: JSON cannot have comments"},
      {R"({"job": null})", "j.hcl:"},
      {R"({"Job": 3})", "j.hcl:"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.text);
    CHECK(error_of(load_job(row.text)) == containing(row.words));
  }
}

TEST_CASE("a bad flag is named") {
  const struct {
    input::Options options;
    std::string words;
  } rows[] = {
      {{.vars = {"x"}}, "--var NAME=VALUE"},
      {{.attrs = {"=1"}}, "--attr NAME=VALUE"},
      {{.address = "0.0.0.0"}, "--address"},
      {{.address = "10.0.0.1:80"}, "--address"},
      {{.address = "10.0.0.256"}, "--address"},
      {{.ports = {"http=0"}}, "--port http"},
      {{.ports = {"8080"}}, R"(LABEL=NUMBER, found "8080")"},
      {{.alloc_index = -1}, "--alloc-index"},
      {{.alloc_address = "[::1]"}, "--alloc-address"},
  };
  for (const auto& row : rows)
    CHECK(error_of(input::validate(as_flags(row.options))) == containing(row.words));
}

TEST_CASE("no message quotes a token") {
  for (const std::string text :
       {R"({"service": {"name": "a", "token": "hunter2", "port": "80"}})",
        "service {\nname = \"a\"\ntoken = \"hunter2\n}", "service {\ntokn = \"hunter2\"\n}"}) {
    CAPTURE(text);
    const auto message = error_of(load_job(text));
    CHECK(message == containing("j.hcl:"));
    CHECK(message != containing("hunter2"));
  }
  const auto job = job_with_service("") + "variable \"v\" { type = list(string) }";
  for (const auto* flag : {"v=[\"hunter2\"", "hunter2"}) {
    const auto message = error_of(load_job(job, {.vars = {flag}}));
    CHECK(message == containing("--var"));
    CHECK(message != containing("hunter2"));
  }
}

TEST_CASE("a flood of errors is not read to its end") {
  for (const auto& text : {job_with_service(many_pairs(3000)), "service {\n" + many_pairs(3000) + "}"}) {
    CHECK(error_of(load_job(text)).ends_with("\nand at least 950 more errors"));
  }
}

TEST_CASE("the messages about one file are limited in size, however long its values are") {
  std::string text;
  for (int i = 0; i < 60; ++i)
    text += "service { name = \"s\", kind = \"" + std::string(10'000, 'k') + "\" }\n";
  const auto message = error_of(load_job(text));
  CHECK(message.size() < 20'000);
  CHECK(message == containing("kind cannot be \"kkk"));
  CHECK(message.ends_with(" more errors"));
}

TEST_CASE("a string that dynamic blocks multiply is stopped at the limit") {
  const auto job = job_with_group("dynamic \"service\" {\nfor_each = range(200)\ncontent {\ntags = [\"" +
                                  std::string(1 << 20, 'x') + "\"]\n}\n}");
  CHECK(error_of(load_job(job)) == containing("limit of 128 MiB"));
}

TEST_CASE("references that multiply are stopped at the limit") {
  const auto repeat = [](const std::string& text) {
    std::string all;
    for (int i = 0; i < 200; ++i) all += text;
    return all;
  };
  const auto job =
      job_with_group("task \"t\" {\nmeta { a = \"" + repeat(repeat("x")) + "\" }\nenv { B = \"" +
                     repeat("${NOMAD_META_a}") + "\" }\nservice { tags = [\"" + repeat("${B}") + "\"] }\n}");
  CHECK(error_of(load_job(job)) == containing("limit of 128 MiB"));
}

}  // namespace
}  // namespace consul_sync::testing
