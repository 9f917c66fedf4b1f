#include <map>
#include <string>

#include "config/input/jobs.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

std::string configured_facts(const std::string& config) {
  const TempDir dir;
  std::vector<std::string> facts;
  for (const auto& fact : must(input::describe_node({.node_configs = {dir.write("node", config)}})).facts) {
    if (fact.from == input::NodeFact::From::config) facts.push_back(fact.name + "=" + fact.value);
  }
  return joined(facts);
}

TEST_CASE("a node's configuration gives the same facts in every spelling") {
  for (const std::string config : {
           "datacenter = \"east\"\nclient {\nnode_class = \"edge\"\nmeta { a.b = 1 }\noptions { "
           "driver.raw_exec.enable = 1 }\n}",
           "\xEF\xBB\xBF"
           "datacenter = \"east\"\r\nclient {\r\n\tnode_class = \"edge\"\r\n\tmeta = { \"a.b\" = \"1\" "
           "}\r\n}\r\n"
           "plugin \"raw_exec\" { config { enabled = true } }",
           R"({"datacenter": "east", "client": [{"node_class": "edge", "meta": [{"a.b": "1"}]}],
               "plugin": [{"raw_exec": [{"config": [{"enabled": true}]}]}], "server": {"enabled": true}})",
       }) {
    CAPTURE(config);
    CHECK(configured_facts(config) ==
          "attr.driver.raw_exec=1|meta.a.b=1|node.class=edge|node.datacenter=east");
  }
}

TEST_CASE("each fact says where it came from, and the later source wins") {
  const TempDir dir;
  const auto first = dir.write("1.hcl", "name = \"one\"\nregion = \"one\"");
  const auto second = dir.write("2.hcl", "name = \"two\"\ndatacenter = \"two\"");
  std::map<std::string, std::string> facts;
  for (const auto& fact :
       must(input::describe_node(as_flags({.node_configs = {first, second},
                                           .attrs = {"node.datacenter=flag", "os.name=plan9"},
                                           .address = "10.0.0.1"})))
           .facts) {
    facts[fact.name] = fact.value + " from " + fact.origin;
  }
  CHECK(facts["node.region"] == "one from " + first + ":2:10");
  CHECK(facts["node.unique.name"] == "two from " + second + ":1:8");
  CHECK(facts["node.datacenter"] == "flag from --attr");
  CHECK(facts["attr.os.name"] == "plan9 from --attr");
  CHECK(facts["attr.unique.network.ip-address"] == "10.0.0.1 from --address");
  CHECK(facts["attr.kernel.name"] == "linux from this host");
}

TEST_CASE("a near miss in a configuration, and a driver that it leaves off, get warnings") {
  const TempDir dir;
  const auto warnings = [&](const std::string& config) {
    const auto job = job_with_group("task \"t\" { driver = \"raw_exec\" }");
    return joined(must(load_job(job, {.node_configs = {dir.write("node.hcl", config)}})).warnings);
  };
  const std::string on = "plugin \"raw_exec\" { config { enabled = true } }\n";
  CHECK(warnings(on).empty());
  CHECK(warnings("client { options { driver.raw_exec.enabled = 1 } }") ==
        containing(R"(mean "driver.raw_exec.enable"?)"));
  CHECK(warnings("plugin \"raw_exec\" { config { enable = true } }") ==
        containing(R"(did you mean "enabled"?)"));
  CHECK(warnings("client {}") == containing(R"(driver "raw_exec" off)"));
  CHECK(warnings(on + "client { options { driver.allowlist = \"docker, exec\" } }") == containing("off"));
}

TEST_CASE("every operator of a constraint") {
  const struct {
    std::string attribute, relation, value;
    bool holds;
  } rows[] = {
      {"${meta.n}", "=", "9", true},
      {"${meta.n}", "is", "09", false},
      {"${meta.none}", "==", "${meta.gone}", false},
      {"${meta.none}", "!=", "1", true},
      {"${meta.none}", "not", "1", true},
      {"${meta.none}", "is not", "1", true},
      {"${meta.n}", "is not", "9", false},
      {"${meta.n}", "<", "10", true},
      {"${meta.n}", "<=", "9.0", true},
      {"${meta.n}", ">", "10a", true},
      {"${meta.n}", ">=", "9.5", false},
      {"${meta.none}", "<", "10", false},
      {"${meta.set}", "regexp", "(?i)GPU", true},
      {"${meta.none}", "regexp", ".*", false},
      {"${meta.set}", "set_contains", "gpu,ssd", true},
      {"${meta.set}", "set_contains_all", "gpu,tpu", false},
      {"${meta.set}", "set_contains_any", "tpu, gpu", true},
      {"${meta.n}", "version", "~> 9.0", true},
      {"${meta.n}", "semver", "> 9.0.0", false},
      {"${meta.n}", "is_set", "", true},
      {"${meta.n}", "is_not_set", "", false},
      {"${meta.none}", "distinct_property", "", false},
      {"", "distinct_hosts", "true", true},
  };
  for (const auto& row : rows) {
    const auto job = job_with_group("constraint {\nattribute = \"" + row.attribute + "\"\noperator = \"" +
                                    row.relation + "\"\nvalue = \"" + row.value + "\"\n}");
    CAPTURE(job);
    CHECK(must(load_job(job, {.attrs = {"meta.n=9", "meta.set=ssd, gpu"}})).filtered.empty() == row.holds);
  }
}

TEST_CASE("an operator may stand as a key") {
  const auto holds = [](const std::string& lines) {
    return must(load_job(job_with_group("constraint {\n" + lines + "\n}"), {.attrs = {"meta.n=9"}}))
        .filtered.empty();
  };
  CHECK(holds("attribute = \"${meta.n}\"\nversion = \">= 9\""));
  CHECK_FALSE(holds("attribute = \"${meta.n}\"\nset_contains = \"8\""));
  CHECK(holds("distinct_hosts = true"));
  CHECK(holds("distinct_property = \"${meta.n}\""));
  CHECK_FALSE(holds("distinct_property = \"${meta.none}\""));
}

TEST_CASE("a group that is ruled out says why, names its services, and needs no ports") {
  const std::string job = R"({"ID": "j", "TaskGroups": [{"Name": "g",
    "Networks": [{"DynamicPorts": [{"Label": "http"}]}],
    "Services": [{"Name": "${NOMAD_JOB_NAME}-web", "PortLabel": "http"}],
    "Tasks": [{"Name": "t", "Constraints": [{"LTarget": "${meta.edge}", "Operator": "!=", "RTarget": "1"}]}]}]})";
  const auto loaded = must(load_job(job, {.attrs = {"meta.edge=1"}}));
  CHECK(loaded.workloads.empty());
  const auto& group = loaded.filtered.at(0);
  CHECK(joined(group.services) == "j-web");
  CHECK(group.message == containing(R"(the group "g" has no services here: it needs ${meta.edge} != 1)"));
  CHECK(group.message == containing(R"(the node's meta.edge is "1")"));
  CHECK(first_service(
            load_job(job, {.attrs = {"meta.edge=1"}, .ignore_constraints = true, .ports = {"http=1"}}))
            .name == "j-web");
}

TEST_CASE("datacenters count only once the node's is given") {
  const std::string job = "job \"j\" {\ndatacenters = [\"eu-*\"]\ngroup \"g\" {}\n}";
  CHECK(must(load_job(job)).filtered.empty());
  CHECK(must(load_job(job, {.attrs = {"node.datacenter=eu-1"}})).filtered.empty());
  CHECK(must(load_job(job, {.attrs = {"node.datacenter=us-1"}})).filtered.size() == 1);
}

}  // namespace
}  // namespace consul_sync::testing
