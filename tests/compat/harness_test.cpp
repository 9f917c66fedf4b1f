#include <csignal>
#include <string>
#include <utility>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

constexpr auto fake_agent = BUILD_DIR "/consul-sync-fake-agent";
constexpr auto simulator = BUILD_DIR "/consul-sync-sim";

int exit_status_of(Words arguments) { return run({.args = std::move(arguments)}).status; }

TEST_CASE("the fake agent has the flags, routes and exit statuses of 0.1.0") {
  const Process agent{
      {.args = {fake_agent, "--listen", "127.0.0.1:0", "--profile", "1.7", "--probe-result", "passing",
                "--node", "n", "--management-token", "root", "--enable-script-checks", "--still-clock"}}};
  REQUIRE(wait_for_output(agent, "\n"));
  const auto address = replaced(agent.out(), "\n", "");
  const auto send = [&](const std::string& method, const std::string& target, const std::string& body = "") {
    return send_request(address, {method, target, body, {{"x-consul-token", "root"}}});
  };
  const struct {
    std::string method, target, body{};
  } routes[] = {
      {"PUT", "/v1/agent/service/register",
       R"({"Name": "web", "Check": {"Args": ["true"], "Interval": "1s"}})"},
      {"PUT", "/v1/agent/service/maintenance/web?enable=false"},
      {"PUT", "/v1/agent/maintenance?enable=false"},
      {"PUT", "/v1/agent/check/register", R"({"Name": "c", "TTL": "1h"})"},
      {"PUT", "/v1/agent/check/update/c", R"({"Status": "passing"})"},
      {"PUT", "/v1/agent/check/pass/c"},
      {"PUT", "/v1/agent/check/warn/c"},
      {"PUT", "/v1/agent/check/fail/c"},
      {"PUT", "/v1/agent/check/deregister/c"},
      {"PUT", "/fake/advance", R"({"by": "90s"})"},
      {"GET", "/v1/agent/self"},
      {"GET", "/v1/agent/services"},
      {"GET", "/v1/agent/checks"},
      {"GET", "/v1/agent/service/web"},
      {"GET", "/v1/agent/health/service/id/web"},
      {"GET", "/v1/catalog/node/n"},
      {"GET", "/v1/catalog/node-services/n"},
      {"GET", "/v1/catalog/services"},
      {"GET", "/v1/health/node/n"},
      {"GET", "/v1/health/service/web"},
      {"PUT", "/v1/agent/service/deregister/web"},
      {"PUT", "/fake/probe", R"({"target": "192.0.2.1:80", "status": "passing"})"},
      {"PUT", "/fake/token",
       R"({"token": "t", "services": {"web": "write"}, "service_prefixes": {"": "read"}, "node": "read", "agent": "deny"})"},
      {"DELETE", "/fake/token", R"({"token": "t"})"},
      {"PUT", "/fake/servers", R"({"state": "lagging"})"},
      {"PUT", "/fake/servers", R"({"state": "absent"})"},
      {"PUT", "/fake/servers", R"({"state": "in-step"})"},
      {"PUT", "/fake/stop"},
      {"PUT", "/fake/restart", R"({"data": "kept"})"},
      {"PUT", "/fake/restart", R"({"data": "wiped"})"},
      {"PUT", "/fake/faults",
       R"({"kind": "delay", "delay": "3s", "operations": ["writes"], "subject": "web", "times": 2})"},
      {"PUT", "/fake/faults", R"({"kind": "drop-before", "operations": ["reads"]})"},
      {"PUT", "/fake/faults", R"({"kind": "drop-after"})"},
      {"PUT", "/fake/faults", R"({"kind": "half-apply"})"},
      {"PUT", "/fake/faults", R"({"kind": "garbage"})"},
      {"PUT", "/fake/faults", R"({"kind": "drip"})"},
      {"DELETE", "/fake/faults"},
      {"DELETE", "/fake/requests"},
      {"PUT", "/fake/faults", R"({"kind": "status", "status": 429})"},
  };
  for (const auto& route : routes) {
    const auto reply = send(route.method, route.target, route.body);
    CHECK_MESSAGE(reply.status == 200, route.target, ": ", reply.body);
  }
  CHECK(send("GET", "/v1/agent/checks").status == 429);
  const auto logged = Json::parse(send("GET", "/fake/requests").body).at(0);
  CHECK(Json{logged.at("operation"), logged.at("id"), logged.at("status"), logged.at("fault")} ==
        Json{"list-checks", "", 429, "status"});

  CHECK(exit_status_of({fake_agent, "--profile=current", "--listen", address}) == 1);
  CHECK(exit_status_of({fake_agent}) == 3);
  for (const auto* flag : {"-h", "--help", "--version"}) CHECK(exit_status_of({fake_agent, flag}) == 0);
  agent.signal(SIGTERM);
  CHECK(agent.wait().status == 0);
}

TEST_CASE("the simulator has the flags and exit statuses of 0.1.0") {
  const TempDir dir;
  const std::string steps = "start me\ndeclare me w service web\nrestored me\nconverge\n";
  CHECK(exit_status_of({simulator, "--seed", "7", "--runs", "1"}) == 0);
  CHECK(exit_status_of({simulator, "--trace", dir.write("holds", steps + "expect-services web\n")}) == 0);
  CHECK(exit_status_of({simulator, dir.write("fails", steps + "expect-services db\n")}) == 1);
  CHECK(exit_status_of({simulator, dir.write("malformed", "no-such-step\n")}) == 3);
  CHECK(exit_status_of({simulator}) == 3);
  for (const auto* flag : {"-h", "--help", "--version"}) CHECK(exit_status_of({simulator, flag}) == 0);
}

}  // namespace
}  // namespace consul_sync::testing
