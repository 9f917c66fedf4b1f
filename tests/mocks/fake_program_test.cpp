#include <csignal>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

constexpr auto fake_program = BUILD_DIR "/consul-sync-fake-agent";

struct FakeProgram {
  Process process{{.args = {fake_program, "--listen", "127.0.0.1:0", "--still-clock"}}};
  std::string address;

  FakeProgram() {
    REQUIRE(eventually([this] { return process.out().ends_with('\n'); }));
    address = process.out().substr(0, process.out().size() - 1);
  }

  http::Reply send(const char* method, const std::string& target, const std::string& body = "") const {
    return send_request(address, {method, target, body});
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
  CHECK(fake.send("GET", "/fake/requests").body ==
        R"([{"fault":"status","id":"web","operation":"register-service","status":429},)"
        R"({"id":"web","operation":"register-service","status":200}])");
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
  CHECK(sent == 13);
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
