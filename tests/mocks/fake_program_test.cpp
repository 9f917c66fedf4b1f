#include <csignal>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

constexpr auto fake_program = BUILD_DIR "/consul-sync-fake-agent";

struct FakeProgram {
  Process process;
  std::string address;

  explicit FakeProgram(const std::string& flag = "--still-clock")
      : process({.args = {fake_program, "--listen", "127.0.0.1:0", flag}}) {
    REQUIRE(eventually([this] { return process.out().ends_with('\n'); }));
    address = process.out().substr(0, process.out().size() - 1);
  }

  http::Reply send(const char* method, const std::string& target, const std::string& body = "") const {
    return send_request(address, {method, target, body});
  }

  /// One field of each logged request, as a JSON list.
  [[nodiscard]] std::string logged(const char* field) const {
    auto values = nlohmann::json::array();
    for (auto& request : nlohmann::json::parse(send("GET", "/fake/requests").body))
      values.push_back(request[field]);
    return values.dump();
  }
};

TEST_CASE("a program in any language can drive the fake's faults, clock and log") {
  const FakeProgram fake;
  const auto add = [&] {
    return fake
        .send("PUT", "/v1/agent/service/register", R"({"Name":"web","Check":{"TCP":"a:1","Interval":"1h"}})")
        .status;
  };
  CHECK(
      fake.send("PUT", "/fake/faults", R"({"kind":"status","status":429,"operations":["writes"]})").status ==
      200);
  CHECK(add() == 429);
  CHECK(add() == 200);
  CHECK(fake.logged("status") == "[429,200]");
  CHECK(fake.logged("fault") == R"(["status",null])");
  CHECK(fake.logged("id") == R"(["web","web"])");
  fake.send("DELETE", "/fake/requests");
  CHECK(fake.send("GET", "/fake/requests").body == "[]");

  fake.send("PUT", "/fake/probe", R"({"target":"a:1","status":"passing"})");
  CHECK(fake.send("GET", "/v1/agent/health/service/id/web").status == 503);
  fake.send("PUT", "/fake/advance", R"({"by":"1h"})");
  CHECK(fake.send("GET", "/v1/health/service/web?passing").body != "[]");
  fake.send("PUT", "/fake/servers", R"({"state":"absent"})");
  CHECK(fake.send("GET", "/v1/catalog/services").status == 500);

  fake.send("PUT", "/fake/stop");
  CHECK(add() == 0);
  fake.send("PUT", "/fake/restart", R"({"data":"wiped"})");
  CHECK(fake.send("GET", "/v1/agent/services").body == "{}");

  CHECK(fake.send("PUT", "/fake/faults", R"({"kind":"fire"})")
            .body.starts_with(R"(kind: "fire" is not one of)"));
  CHECK(fake.send("PUT", "/fake/faults", R"({"kind":"drop-before","tiems":2})").status == 400);
  CHECK(fake.send("PUT", "/fake/faults", R"({"kind":"delay"})").body == containing("needs a delay"));
  CHECK(fake.send("PUT", "/fake/probe", R"({"status":"passing"})").body ==
        containing("For example: PUT /fake/probe {"));
  CHECK(fake.send("POST", "/fake/stop").body == containing("PUT /fake/stop\n"));
  CHECK(add() == 200);
  fake.process.signal(SIGTERM);
  CHECK(fake.process.wait().status == 0);
}

TEST_CASE("the log has each request's time, query and body, and no token") {
  const FakeProgram fake;
  fake.send("PUT", "/fake/advance", R"({"by":"1500ms"})");
  fake.send("PUT", "/v1/agent/service/register?token=hush&replace-existing-checks",
            R"({"Name":"web","token": "hu\"sh"})");
  send_request(
      fake.address,
      {"PUT", "/v1/agent/check/fail/a%20b?note=a-long-secret", "", {{"x-consul-token", "a-long-secret"}}});
  CHECK(fake.logged("time") == "[1.5,1.5]");
  CHECK(fake.logged("path") == R"(["/v1/agent/service/register","/v1/agent/check/fail/a%20b"])");
  CHECK(fake.logged("query") == R"(["token=<hidden>&replace-existing-checks","note=<hidden>"])");
  CHECK(fake.logged("body") == R"(["{\"Name\":\"web\",\"token\": \"<hidden>\"}",""])");
}

TEST_CASE("the state can be read without using up a fault, and a reset forgets everything") {
  const FakeProgram fake;
  fake.send("PUT", "/v1/agent/service/register", R"({"Name":"web","Check":{"TTL":"1h"}})");
  fake.send("PUT", "/v1/catalog/register",
            R"({"Node":"ext","Address":"192.0.2.1","Service":{"Service":"db"}})");
  fake.send("PUT", "/fake/faults", R"({"kind":"drop-before","times":2})");
  const auto state = nlohmann::json::parse(fake.send("GET", "/fake/state").body);
  CHECK(state["services"]["web"]["Service"].dump() == R"("web")");
  CHECK(state["checks"]["service:web"]["Status"].dump() == R"("critical")");
  CHECK(state["faults"][0]["times"].dump() == "2");
  CHECK(fake.logged("status") == "[200,200]");

  fake.send("PUT", "/fake/stop");
  fake.send("PUT", "/fake/reset");
  CHECK(fake.send("GET", "/fake/state").body == R"({"checks":{},"faults":[],"services":{}})");
  CHECK(fake.send("GET", "/v1/catalog/services").body == "{}");
  CHECK(fake.logged("operation") == R"(["read-catalog"])");
}

TEST_CASE("a request that the fake does not model gets 501, and a line on standard error") {
  const FakeProgram fake;
  const struct {
    const char* method;
    const char* target;
    const char* body;
    const char* named;
  } rows[] = {
      {"GET", "/v1/agent/members", "", "GET /v1/agent/members"},
      {"GET", "/v1/health/service/web?near=_agent", "", "?near on GET /v1/health/service/web"},
      {"GET", "/v1/kv/config?recurse", "", "?recurse on GET /v1/kv/config"},
      {"PUT", "/v1/kv/k", "v", "a write of a key"},
      {"DELETE", "/v1/kv/k", "", "DELETE /v1/kv/k"},
      {"PUT", "/v1/txn", R"([{"KV":{"Verb":"set","Key":"k"}}])", R"(the verb "set")"},
      {"PUT", "/v1/catalog/deregister", R"({"Node":"fake-node"})", "a write to its own node"},
  };
  for (const auto& row : rows) {
    CHECK(fake.send(row.method, row.target, row.body).status == 501);
    CHECK(fake.process.err() == containing(std::string{"the fake agent does not model "} + row.named));
  }
}

TEST_CASE("a fault strikes only its own operation, and finds its subject in a write to the catalog") {
  const FakeProgram fake;
  const auto transact = [&](const std::string& name) {
    fake.send("PUT", "/v1/txn",
              R"([{"Service":{"Verb":"set","Node":"ext","Service":{"Service":")" + name + R"("}}}])");
  };
  fake.send("PUT", "/fake/faults", R"({"kind":"status","operations":["register-service"]})");
  fake.send("PUT", "/fake/faults", R"({"kind":"status","status":429,"subject":"db","times":2})");
  fake.send("PUT", "/v1/session/create");
  fake.send("PUT", "/v1/session/renew/none");
  fake.send("GET", "/v1/kv/k");
  transact("other");
  transact("db");
  fake.send("PUT", "/v1/catalog/register",
            R"({"node":"ext","address":"a","service":{"id":"1","service":"db"}})");
  fake.send("PUT", "/v1/agent/service/register", R"({"Name":"web"})");
  CHECK(fake.logged("status") == "[200,404,404,200,429,429,500]");
  CHECK(fake.logged("operation") ==
        R"(["create-session","renew-session","read-key","transaction","transaction",)"
        R"("register-in-catalog","register-service"])");
}

REAL_CONSUL_TEST("with an upstream agent, that agent answers, and the faults and the log still apply") {
  const RealConsul consul;
  const FakeProgram fake{"--upstream=" + consul.address()};
  CHECK(fake.send("PUT", "/v1/kv/k", "v").body.starts_with("true"));
  CHECK(fake.send("GET", "/v1/kv/k?raw").body == "v");
  CHECK(fake.send("GET", "/v1/kv/none").headers.contains("x-consul-index"));

  fake.send("PUT", "/fake/faults", R"({"kind":"drop-after","subject":"web"})");
  fake.send("PUT", "/fake/faults", R"({"kind":"status","subject":"web"})");
  CHECK(fake.send("PUT", "/v1/agent/service/register", R"({"ID":"w1","Name":"web"})").status == 0);
  CHECK(fake.send("PUT", "/v1/agent/service/deregister/w1").status == 500);
  CHECK(consul.get("/v1/agent/service/w1").status == 200);
  CHECK(fake.logged("status") == "[200,200,404,0,500]");
  CHECK(fake.send("PUT", "/fake/restart", R"({"data":"wiped"})").status == 501);
}

TEST_CASE("each control request that the help shows is taken") {
  const FakeProgram fake;
  std::istringstream help{run({.args = {fake_program, "--help"}}).out};
  int sent = 0;
  for (std::string line; std::getline(help, line);) {
    std::string method;
    std::string target;
    std::string body;
    std::istringstream words{line};
    std::getline(words >> method >> target, body);
    if (!target.starts_with("/fake/")) continue;
    CHECK_MESSAGE(fake.send(method.c_str(), target, body).status == 200, line);
    ++sent;
  }
  CHECK(sent == 15);
}

TEST_CASE("a mistake in starting the fake is named, with what to do") {
  const StubServer taken;
  const struct {
    std::vector<std::string> args;
    int status;
    const char* message;
  } rows[] = {
      {{fake_program, "--lisen", "127.0.0.1:0"}, 3, R"(unknown flag --lisen; did you mean "--listen"?)"},
      {{fake_program, "--listen", "18500"}, 3, "such as 127.0.0.1:18500"},
      {{fake_program, "--listen", "127.0.0.1:0", "--profile", "1.8"}, 3, "needs one of: 1.7, current"},
      {{fake_program, "--listen", taken.address()}, 1, "127.0.0.1:0 picks a free port"},
  };
  for (const auto& row : rows) {
    const auto done = run({.args = row.args});
    CHECK(done.status == row.status);
    CHECK(done.err == containing(row.message));
  }
}

REAL_CONSUL_TEST("consul's own register and deregister commands work against the fake") {
  const FakeProgram fake;
  const TempDir dir;
  const auto file = dir.write("web.hcl", R"(service {
    name = "web"
    port = 80
    tags = ["urlprefix-/ redirect=302,https://example.test"]
    weights { passing = 3 }
    checks = [{ http = "http://127.0.0.1/health", interval = "10s" }, { ttl = "1m" }]
    connect { sidecar_service {} }
  })");
  const auto command = [&](const char* verb) {
    const auto done = run({.args = {"consul", "services", verb, "-http-addr", fake.address, file}});
    INFO(done.err);
    CHECK(done.status == 0);
    return connect({.address = fake.address})->services({}).value();
  };
  const auto services = command("register");
  REQUIRE(services.size() == 2);
  CHECK(services[0].tags == Tags{"urlprefix-/ redirect=302,https://example.test"});
  CHECK(services[0].weights == Weights{3, 1});
  CHECK(connect({.address = fake.address})->checks({})->size() == 4);
  CHECK(command("deregister").empty());
}

}  // namespace
}  // namespace consul_sync::testing
