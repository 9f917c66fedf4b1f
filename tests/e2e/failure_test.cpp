#include <fmt/format.h>

#include "e2e/desk.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("with the agent down, each command gives the address that it tried") {
  Desk desk;
  desk.dir.write("s.json", definitions({{{"name", "web"}}}));
  for (const auto& arguments : std::vector<Words>{{"plan", "s.json"},
                                                  {"apply", "s.json"},
                                                  {"status"},
                                                  {"maint", "enable", "web"},
                                                  {"purge", "s.json"}}) {
    const auto finished = desk.run(arguments);
    CHECK(finished.status == 1);
    CHECK(finished.err == containing(desk.env["CONSUL_HTTP_ADDR"]));
    CHECK(finished.out.empty());
  }
}

TEST_CASE("a server that is no agent is not taken for an empty one") {
  const Desk desk;
  for (const auto& reply : {http::Reply{404, "not found"}, http::Reply{200, "<html>"}}) {
    const StubServer other{reply};
    const auto finished = desk.run({"status", "--http-addr", other.address()});
    CHECK(finished.status == 1);
    CHECK(finished.err == containing(other.address()));
    CHECK(finished.err == containing("the agent's HTTP port"));
  }
}

TEST_CASE("what Consul would refuse is refused before any request, with the place and the limit") {
  Desk desk;
  const StubServer agent;
  desk.env["CONSUL_HTTP_ADDR"] = agent.address();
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
    desk.dir.write("s.hcl", "service { name = \"web\"\n" + row.first + "\n}\n");
    const auto finished = desk.run({"apply", "s.hcl"});
    CHECK(finished.status == 3);
    CHECK(finished.err == containing("s.hcl:2:"));
    CHECK(finished.err == containing(row.second));
  }
  CHECK(agent.requests().empty());
}

REAL_CONSUL_TEST("a service that the agent refuses fails alone, and is named") {
  ConsulDesk desk;
  const std::pair<Json, std::string> rows[] = {
      {{{"args", {"/bin/true"}}, {"interval", "1h"}}, "Scripts are disabled"},
      {{{"ttl", "1h"}, {"failures_before_warning", 1}, {"failures_before_critical", 2}},
       "FailuresBeforeWarning"},
  };
  // Consul 1.7 does not know that field. This spelling makes it unknown to every release.
  desk.proxy.handle_with([&](http::Request request) {
    request.body = replaced(request.body, "FailuresBeforeWarning", "FailuresBeforeWarningX");
    request.headers.erase("content-length");
    return desk.proxy.forward(request);
  });
  for (const auto& row : rows) {
    desk.dir.write("s.json",
                   definitions({{{"name", "a"}}, {{"name", "b"}, {"check", row.first}}, {{"name", "c"}}}));
    const auto applied = desk.run({"apply", "s.json"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(R"(cannot register "b")"));
    CHECK(applied.err == containing(row.second));
    CHECK(applied.out == containing("1 failed"));
    CHECK(desk.names() == Words{"a", "c"});
  }
}

REAL_CONSUL_TEST("a redirect is never followed, and the error names the service") {
  ConsulDesk desk;
  const StubServer elsewhere;
  desk.dir.write("s.json", definitions({{{"name", "old"}}}));
  desk.ok({"apply", "s.json"});
  desk.dir.write("s.json", definitions({{{"name", "new"}}}));
  for (const int status : {301, 302, 307, 308}) {
    CAPTURE(status);
    const http::Reply redirect{status, "", {{"location", elsewhere.url("/v1/agent/services")}}};
    desk.proxy.handle_with([&desk, redirect](const http::Request& request) {
      return request.method == "GET" ? desk.proxy.forward(request) : redirect;
    });
    const auto applied = desk.run({"apply", "s.json"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(fmt::format(R"(cannot register "new": the agent answered {})", status)));
    CHECK(applied.err == containing(R"(cannot deregister "old")"));

    desk.proxy.reply_with(redirect);
    CHECK(desk.run({"apply", "s.json"}).status == 1);
  }
  CHECK(elsewhere.connections() == 0);
}

REAL_CONSUL_TEST("a write that half applied is a failure, and is made again until it is whole") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "web"}}}));
  desk.ok({"apply", "s.json"});
  // The agent keeps the new fields, our digest among them, and answers 500 to the check.
  desk.dir.write(
      "s.json",
      definitions(
          {{{"name", "web"}, {"port", 2}, {"check", {{"args", {"/bin/true"}}, {"interval", "1h"}}}}}));
  CHECK(desk.run({"apply", "s.json"}).status == 1);
  CHECK(desk.run({"plan", "s.json", "--detailed-exitcode"}).status == 2);
  CHECK(desk.run({"apply", "s.json"}).status == 1);
}

REAL_CONSUL_TEST("a write whose reply is lost is a failure, until a later pass finds it whole") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  desk.proxy.handle_with([&](const http::Request& request) {
    auto reply = desk.proxy.forward(request);
    if (has(request.body, R"("Name":"a")")) reply.delivery = http::Reply::Delivery::dropped;
    return reply;
  });
  const auto applied = desk.run({"apply", "s.json", "--json"});
  CHECK(applied.status == 1);
  const auto actions = Json::parse(applied.out)["actions"];
  CHECK(actions[0]["result"] == "failed");
  CHECK(actions[1]["result"] == "done");
  CHECK(desk.ok({"apply", "s.json"}).out == containing("No changes"));
}

REAL_CONSUL_TEST("each way of saying that a service is already gone is a success") {
  ConsulDesk desk;
  desk.put("/v1/agent/service/register", {{"Name", "web"}});
  const std::pair<http::Reply, int> rows[] = {{{200, ""}, 0},
                                              {{404, R"(Unknown service ID "web")"}, 0},
                                              {{500, R"(Unknown service "web")"}, 0},
                                              {{500, "disk full"}, 1}};
  for (const auto& row : rows) {
    desk.proxy.handle_with([&desk, reply = row.first](const http::Request& request) {
      return request.method == "GET" ? desk.proxy.forward(request) : reply;
    });
    CHECK(desk.run({"purge", "--id", "web", "--yes"}).status == row.second);
  }
}

}  // namespace
}  // namespace consul_sync::testing
