#include <string>
#include <vector>

#include "jobs.h"

namespace consul_sync::testing {
namespace {

input::Options refusing(input::Options options = {}) {
  options.guesses = fields::Guesses::refuse;
  return options;
}

std::string refusal_of(const std::string& text, const input::Options& options = {}) {
  const auto loaded = load_job(text, refusing(options));
  return loaded ? "" : loaded.error().message;
}

std::string constrained(const std::string& fact, const std::string& relation, const std::string& more = "") {
  return job_with_service("", "constraint {\nattribute = \"${" + fact + "}\"\noperator = \"" + relation +
                                  "\"\nvalue = \"x\"\n}\n" + more);
}

std::string job_starting_with(const std::string& lines) {
  return "job \"j\" {\n" + lines + "\ngroup \"g\" {\nservice { name = \"s\" }\n}\n}\n";
}

const std::string on_own_network = job_with_group(R"(network {
  port "db" {
    static = 16379
    to = 6379
  }
}
task "t" {
  driver = "docker"
  config { network_mode = "backend" }
  service {
    name = "s"
    port = "db"
  }
})");

TEST_CASE("a guess is a warning where services are only shown, and an error where they are written") {
  const struct {
    std::string text, advice;
  } rows[] = {
      {job_with_service(R"(port = "p")", "network {\nport \"p\" {\nstatic = 1\nhost_network = \"lan\"\n}\n}"),
       "--node-config"},
      {on_own_network, "--alloc-address"},
      {constrained("attr.os.name", "="), "--attr"},
      {constrained("attr.os.name", "!="), "--attr"},
      {constrained("node.unique.id", "="), "--attr"},
      {constrained("node.datacenter", "="), "node.datacenter"},
      {job_starting_with("periodic {}"), "consul-sync exec"},
      {job_starting_with("parameterized {}"), "consul-sync exec"},
      {job_starting_with(R"(type = "sysbatch")"), "consul-sync exec"},
      {job_with_group(R"(service { name = "s-${meta.rack}" })"), "--attr"},
      {job_with_service(R"(address = "${attr.unique.platform.aws.local-ipv4}")"), "--attr"},
      {job_with_service(R"(tagged_addresses { wan = "${PUBLIC}" })"), "PUBLIC"},
      {R"({"service": {"name": "s", "address": "${IP}"}})", "write the value"},
      {R"({"service": {"name": "s", "check": {"tcp": "${IP}:80", "interval": "1s"}}})", "write the value"},
  };
  for (const auto& [text, advice] : rows) {
    INFO(std::string{text});
    const auto shown = must(load_job(text));
    CHECK(joined(shown.warnings) + (shown.filtered.empty() ? "" : shown.filtered.front().message) ==
          containing(advice));
    CHECK(refusal_of(text) == containing(advice));
  }
}

TEST_CASE("the fact that an error asks for ends the guess") {
  const auto placed = [](const std::string& text, const input::Options& options) {
    return must(load_job(text, refusing(options))).workloads.size();
  };
  CHECK(placed(constrained("attr.os.name", "="), {.attrs = {"os.name=x"}}) == 1);
  CHECK(placed(constrained("attr.os.name", "="), {.attrs = {"os.name=y"}}) == 0);
  CHECK(placed(constrained("attr.os.name", "is_not_set"), {.attrs = {"os.name="}}) == 1);
  CHECK(placed(constrained("attr.os.name", "="), {.ignore_constraints = true}) == 1);
  CHECK(placed(job_starting_with("periodic {}"), {.runs_tasks = true}) == 1);
}

TEST_CASE("what is known, or makes no difference, is no guess") {
  for (const auto* relation : {"!=", "not", "is not"})
    CHECK(must(load_job(constrained("meta.rack", relation), refusing())).workloads.size() == 1);
  CHECK(must(load_job(constrained("meta.rack", "="), refusing())).filtered.size() == 1);
  const auto* ruled_out = "constraint {\nattribute = \"${attr.kernel.name}\"\nvalue = \"windows\"\n}";
  CHECK(must(load_job(constrained("attr.os.name", "=", ruled_out), refusing())).filtered.size() == 1);
  CHECK(first_service(load_job(job_with_service(R"(tags = ["${X}"])"), refusing())).tags == Tags{"${X}"});
}

TEST_CASE("a misnamed fact is an error only if a group is then ruled out") {
  const input::Options misnamed{.attrs = {"class=x"}};
  CHECK(refusal_of(constrained("node.class", "="), misnamed) == containing(R"(did you mean "node.class"?)"));
  CHECK(refusal_of(job_with_service(""), misnamed) == "");
}

TEST_CASE("a multiregion job's group with a count of 0 runs") {
  CHECK(must(load_job("job \"j\" {\nmultiregion {}\ngroup \"g\" {\ncount = 0\n}\n}")).workloads.size() == 1);
}

TEST_CASE("an error never quotes a line with a URL's credentials or a header") {
  const std::vector<std::string> checks{
      R"(htp = "http://me:hunter22@web/")",
      R"(htp = "http://web/up?key=hunter22")",
      R"(headers { X-Key = ["hunter22"] })",
      R"(haeder { X-Key = ["hunter22"] })",
      "header {\nA = [\"a\"]\nX-Key = [\n\"hunter22\" ?\n]\n}",
  };
  for (const auto& check : checks) {
    const auto message = refusal_of("service {\nname = \"s\"\ncheck {\n" + check + "\n}\n}");
    CHECK(message == containing("not shown"));
    CHECK(message.find("hunter22") == std::string::npos);
  }
  CHECK(refusal_of("service {\ncheck {\nheader { A = [\"a\"] }\nttk = \"1s\"\n}\n}") == containing("ttk = "));
}

}  // namespace
}  // namespace consul_sync::testing
