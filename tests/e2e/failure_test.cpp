#include <fmt/format.h>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("with the agent down, each command gives the address that it tried") {
  CliRunner cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}}}));
  for (const auto& arguments : std::vector<Words>{{"plan", "s.json"},
                                                  {"apply", "s.json"},
                                                  {"status"},
                                                  {"maint", "enable", "web"},
                                                  {"purge", "s.json"}}) {
    const auto finished = cli.run(arguments);
    CHECK(finished.status == 1);
    CHECK(finished.err == containing(cli.env["CONSUL_HTTP_ADDR"]));
    CHECK(finished.out.empty());
  }
}

TEST_CASE("a server that is no agent is not taken for an empty one") {
  const CliRunner cli;
  for (const auto& reply : {http::Reply{404, "not found"}, http::Reply{200, "<html>"}}) {
    const StubServer other{reply};
    const auto finished = cli.run({"status", "--http-addr", other.address()});
    CHECK(finished.status == 1);
    CHECK(finished.err == containing(other.address()));
    CHECK(finished.err == containing("the agent's HTTP port"));
  }
}

TEST_CASE("what Consul would refuse is refused before any write, with the place and the limit") {
  CliRunner cli;
  const StubServer agent;
  cli.env["CONSUL_HTTP_ADDR"] = agent.address();
  std::string pairs;
  for (int i = 0; i < 57; ++i) pairs += fmt::format(R"(k{} = "v" )", i);
  const std::pair<std::string, std::string> rows[] = {
      {R"(meta { "app.version" = "1" })", "only ASCII letters"},
      {R"(meta { consul-x = "1" })", "reserves"},
      {"meta { " + pairs + "}", "56"},
      {"meta { k = \"" + std::string(513, 'v') + "\" }", "512"},
      {"port = 70000", "65535"},
      {R"(address = "0.0.0.0")", "wildcard"},
      {R"(checks = [{ id = "c", ttl = "1s" }, { id = "c", ttl = "2s" }])", "twice"},
  };
  for (const auto& row : rows) {
    cli.dir.write("s.hcl", "service { name = \"web\"\n" + row.first + "\n}\n");
    const auto finished = cli.run({"apply", "s.hcl"});
    CHECK(finished.status == 3);
    CHECK(finished.err == containing("s.hcl:2:"));
    CHECK(finished.err == containing(row.second));
  }
  for (const auto& request : agent.requests()) CHECK(request.method == "GET");
}

REAL_CONSUL_TEST("a service that the agent refuses fails alone, and is named") {
  CliFixture cli;
  const std::pair<Json, std::string> rows[] = {
      {{{"args", {"/bin/true"}}, {"interval", "1h"}}, "Scripts are disabled"},
      {{{"ttl", "1h"}, {"failures_before_warning", 1}, {"failures_before_critical", 2}},
       "FailuresBeforeWarning"},
  };
  // Consul 1.7 does not know that field. This spelling makes it unknown to every release.
  cli.proxy.handle_with([&](http::Request request) {
    request.body = replaced(request.body, "FailuresBeforeWarning", "FailuresBeforeWarningX");
    request.headers.erase("content-length");
    return cli.proxy.forward(request);
  });
  for (const auto& row : rows) {
    cli.dir.write("s.json",
                  definitions({{{"name", "a"}}, {{"name", "b"}, {"check", row.first}}, {{"name", "c"}}}));
    const auto applied = cli.run({"apply", "s.json"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(R"(cannot register "b")"));
    CHECK(applied.err == containing(row.second));
    CHECK(applied.out == containing("1 failed"));
    CHECK(cli.service_names() == Names{"a", "c"});
  }
}

REAL_CONSUL_TEST("a redirect is never followed, and the error names the service") {
  CliFixture cli;
  const StubServer elsewhere;
  cli.dir.write("s.json", definitions({{{"name", "old"}}}));
  cli.run_ok({"apply", "s.json"});
  cli.dir.write("s.json", definitions({{{"name", "new"}}}));
  for (const int status : {301, 302, 307, 308}) {
    CAPTURE(status);
    const http::Reply redirect{status, "", {{"location", elsewhere.url("/v1/agent/services")}}};
    cli.proxy.handle_with([&cli, redirect](const http::Request& request) {
      return request.method == "GET" ? cli.proxy.forward(request) : redirect;
    });
    const auto applied = cli.run({"apply", "s.json"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(fmt::format(R"(cannot register "new": the agent answered {})", status)));
    CHECK(applied.err == containing(R"(cannot deregister "old")"));

    cli.proxy.reply_with(redirect);
    CHECK(cli.run({"apply", "s.json"}).status == 1);
  }
  CHECK(elsewhere.connections() == 0);
}

REAL_CONSUL_TEST("a write that half applied is a failure, and is made again until it is whole") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}}}));
  cli.run_ok({"apply", "s.json"});
  // The agent keeps the new fields, our digest among them, and answers 500 to the check.
  cli.dir.write(
      "s.json",
      definitions(
          {{{"name", "web"}, {"port", 2}, {"check", {{"args", {"/bin/true"}}, {"interval", "1h"}}}}}));
  CHECK(cli.run({"apply", "s.json"}).status == 1);
  CHECK(cli.run({"plan", "s.json", "--detailed-exitcode"}).status == 2);
  CHECK(cli.run({"apply", "s.json"}).status == 1);
}

REAL_CONSUL_TEST("a write whose reply is lost is a failure, until a later pass finds it whole") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  cli.proxy.handle_with([&](const http::Request& request) {
    auto reply = cli.proxy.forward(request);
    if (has(request.body, R"("Name":"a")")) reply.delivery = http::Reply::Delivery::dropped;
    return reply;
  });
  const auto applied = cli.run({"apply", "s.json", "--json"});
  CHECK(applied.status == 1);
  const auto actions = Json::parse(applied.out)["actions"];
  CHECK(actions[0]["result"] == "failed");
  CHECK(actions[1]["result"] == "done");
  CHECK(cli.run_ok({"apply", "s.json"}).out == containing("No changes"));
}

REAL_CONSUL_TEST("each way of saying that a service is already gone is a success") {
  CliFixture cli;
  cli.put("/v1/agent/service/register", {{"Name", "web"}});
  const std::pair<http::Reply, int> rows[] = {{{200, ""}, 0},
                                              {{404, R"(Unknown service ID "web")"}, 0},
                                              {{500, R"(Unknown service "web")"}, 0},
                                              {{500, "disk full"}, 1}};
  for (const auto& row : rows) {
    cli.proxy.handle_with([&cli, reply = row.first](const http::Request& request) {
      return request.method == "GET" ? cli.proxy.forward(request) : reply;
    });
    CHECK(cli.run({"purge", "--id", "web", "--yes"}).status == row.second);
  }
}

}  // namespace
}  // namespace consul_sync::testing
