#include "e2e/cli_fixture.h"

// What `run` and `exec` tell an operator about health: the metrics, the status page and the log.

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("the metrics tell each service's failure from its maintenance, and from its node's") {
  const CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "db"}, {"check", ttl("passing")}},
                                       {{"name", "web"}, {"check", ttl("passing")}}}));
  const auto sync = cli.start({"run", "s.json", "--listen", cli.listen});
  REQUIRE(cli.wait_until_ready());
  const auto comes_to_show = [&](const std::string& db, const std::string& web, const std::string& node) {
    const auto sample = [](const std::string& name, const std::string& health) {
      return replaced(R"(consul_sync_service_health{id="N",service="N",health=")", "N", name) + health +
             "\"} 1\n";
    };
    const auto expected = sample("db", db) + sample("web", web);
    return eventually([&] {
      const auto metrics = cli.page("/metrics").body;
      return has(metrics, expected) && has(metrics, "\nconsul_sync_node_maintenance " + node);
    });
  };
  CHECK(comes_to_show("passing", "passing", "0"));

  cli.put("/v1/agent/check/update/service:db", {{"Status", "critical"}, {"Output", "disk full"}});
  cli.run_ok({"maint", "enable", "web"});
  CHECK(comes_to_show("critical", "maintenance", "0"));
  CHECK(Json::parse(cli.page("/status").body)["services"][0]["checks"][0]["output"] == "disk full");

  cli.run_ok({"maint", "disable", "web"});
  cli.put("/v1/agent/maintenance?enable=true");
  CHECK(comes_to_show("maintenance", "maintenance", "1"));
  cli.put("/v1/agent/maintenance?enable=false");
  CHECK(comes_to_show("critical", "passing", "0"));
}

REAL_CONSUL_TEST("a service that has never passed is logged with its check's output") {
  const CliFixture cli;
  const auto sync = cli.start({"exec", "--name", "web", "--port", std::to_string(free_port()),
                               "--check-interval", "1s", "--", "sleep", "600"});
  REQUIRE(wait_for_log(*sync, R"(its check "tcp" has never passed)"));
  CHECK(sync->err() == containing("connection refused"));
}

REAL_CONSUL_TEST("the log names a check that was declared with no name") {
  const CliFixture cli;
  cli.dir.write("web.hcl", R"(service {
  name = "web"
  check { args = ["true"], interval = "1h" }
})");
  const auto sync = cli.start({"run", "web.hcl", "--enable-script-checks", "--no-watch"});
  REQUIRE(wait_for_log(*sync, "is passing"));
  CHECK_FALSE(has(sync->err(), R"(check "")"));
}

}  // namespace
}  // namespace consul_sync::testing
