#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("a mistake on the command line ends in status 3, and says what to do") {
  CliRunner cli;
  cli.dir.write("web.hcl", job_with(""));
  cli.dir.write("d/s.hcl", R"(service { name = "a" })");
  cli.dir.write("team.hcl", replaced(job_with(""), "task ", "consul {\nnamespace = \"team\"\n}\ntask "));
  const std::pair<Words, std::string> rows[] = {
      {{}, "Usage: consul-sync COMMAND"},
      {{"aply", "web.hcl"}, R"(did you mean "apply"?)"},
      {{"--http-addr", "x", "status"}, "the command comes first"},
      {{"apply", "web.hcl", "--onwer", "me"}, R"(did you mean "--owner"?)"},
      {{"apply"}, "an INPUT is needed"},
      {{"apply", "wbe.hcl"}, R"(no file or directory "wbe.hcl"; did you mean "web.hcl"?)"},
      {{"status", "d/s"}, R"(did you mean "d/s.hcl"?)"},
      {{"apply", "/dev/stdin"}, "--owner"},
      {{"apply", "web.hcl", "--dry-run"}, "consul-sync plan"},
      {{"deregister"}, "the commands are render, validate, plan, apply"},
      {{"apply", "web.hcl"}, "--port http="},
      {{"apply", "web.hcl", "--port", "http"}, "--port"},
      {{"apply", "web.hcl", "--wait", "30"}, "such as 500ms, 30s"},
      {{"apply", "d"}, "--owner"},
      {{"apply", "-"}, "--owner"},
      {{"apply", "web.hcl", "d/s.hcl"}, "--owner"},
      {{"apply", "team.hcl", "--port", "http=80"}, "--namespace team"},
      {{"status", "--http-addr", "ftp://x"}, "ftp://x"},
      {{"status", "--token-file", "missing"}, R"(token file "missing")"},
      {{"maint", "enabel", "web"}, R"(did you mean "enable"?)"},
      {{"node", "web.hcl"}, "unexpected argument"},
  };
  for (const auto& row : rows) {
    const auto finished = cli.run(row.first);
    CHECK(finished.err == containing(row.second));
    CHECK(finished.status == 3);
    CHECK(finished.out.empty());
  }
  CHECK(
      Json::parse(cli.run_ok({"render", "team.hcl", "--port", "http=80"}).out)["services"][0]["Namespace"] ==
      "team");
}

TEST_CASE("every command's help has an example, and is in the man page") {
  const CliRunner cli;
  const auto manual = contents_of(BUILD_DIR "/src/cli/consul-sync.1");
  for (const std::string command : {"validate", "render", "plan", "apply", "run", "exec", "serve",
                                    "registrator", "status", "maint", "purge", "export", "node"}) {
    const auto help = cli.run_ok({command, "--help"}).out;
    CHECK(help == containing("Examples:"));
    CHECK(help == containing("\n  consul-sync " + command));
    CHECK(cli.run_ok({"help", command}).out == help);
    CHECK(manual == containing(R"(.SS "consul\-sync )" + command));
  }
  CHECK(manual == containing(R"(\fB\-\-detailed\-exitcode\fR)"));
  CHECK(manual == containing(replaced(cli.run_ok({"--version"}).out, "\n", "\"")));
}

TEST_CASE("variables are taken in our spelling and in Nomad's") {
  const CliRunner cli;
  cli.dir.write("web.hcl", "variable \"v\" {}\n" + job_with("tags = [var.v]"));
  cli.dir.write("my vars.hcl", R"(v = "a=b")");
  for (auto arguments : std::vector<Words>{{"--var", "v=a=b"},
                                           {"-var", "v=a=b"},
                                           {"-var=v=a=b"},
                                           {"--var-file", "my vars.hcl"},
                                           {"-var-file=my vars.hcl"}}) {
    arguments.insert(arguments.begin(), {"render", "--port=http=80"});
    arguments.emplace_back("web.hcl");
    CHECK(Json::parse(cli.run_ok(arguments).out)["services"][0]["Tags"] == Json{"a=b"});
  }
}

TEST_CASE("node prints each fact and where it came from") {
  const CliRunner cli;
  cli.dir.write("client.hcl", "client {\n  meta { rack = \"r1\" }\n}\n");
  const auto text = cli.run_ok({"node", "--node-config", "client.hcl"}).out;
  CHECK(text == containing("client.hcl:2:"));
  CHECK(text == containing(R"("r1")"));

  std::map<std::string, std::string> sources;
  const auto node = Json::parse(
      cli.run_ok({"node", "--json", "--node-config", "client.hcl", "--address", "192.0.2.7"}).out);
  for (const auto& fact : node["facts"]) sources[fact["name"]] = fact["source"];
  CHECK(sources["meta.rack"] == "config");
  CHECK(sources["attr.kernel.name"] == "host");
  CHECK(sources["attr.unique.network.ip-address"] == "flag");
}

TEST_CASE("messages follow the log format and level") {
  const CliRunner cli;
  cli.dir.write("web.hcl", job_with(R"(tags = ["${meta.typo}"])"));
  const auto record =
      Json::parse(cli.run_ok({"render", "web.hcl", "--port", "http=80", "--log-format", "json"}).err);
  CHECK(record["level"] == "warning");
  CHECK(record["message"].get<std::string>() == containing("meta.typo"));
  CHECK(cli.run_ok({"render", "web.hcl", "--port", "http=80"}).err.starts_with("web.hcl:"));
  CHECK(cli.run_ok({"render", "web.hcl", "--port", "http=80", "--log-level", "error"}).err.empty());
}

}  // namespace
}  // namespace consul_sync::testing
