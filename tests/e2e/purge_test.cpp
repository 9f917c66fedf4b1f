#include <chrono>

#include "e2e/cli_fixture.h"
#include "e2e/slow.h"

namespace consul_sync::testing {
namespace {

constexpr auto stuck_id = "_nomad-executor-1-web-example.test:80/ redirect=302,https://example.test";

REAL_CONSUL_TEST("purge lists, and removes only with --yes") {
  CliFixture cli;
  for (const auto* id : {"old-1", "old-2", "older"}) cli.put("/v1/agent/service/register", {{"Name", id}});
  cli.env["CONSUL_SYNC_OWNER"] = "not-meant-for-these";

  const auto listed = cli.run_counted({"purge", "--id-prefix", "old-"});
  CHECK(listed.out == containing("- \"old-1\", no owner\n- \"old-2\", no owner\nWould remove 2 services"));
  CHECK(cli.proxy.writes() == 0);

  CHECK(cli.run_ok({"purge", "--id-prefix", "old-", "--owner", "me", "--yes"}).out == "Nothing to remove.\n");
  cli.run_ok({"purge", "--id-prefix", "old-", "--yes"});
  CHECK(cli.service_names() == Names{"older"});
  cli.run_ok({"purge", "--id", "old", "--yes"});
  CHECK(cli.service_names() == Names{"older"});
  cli.run_ok({"purge", "--id", "older", "--yes"});
  CHECK(cli.services().empty());
}

REAL_CONSUL_TEST("purge refuses to take an empty word for everything") {
  CliFixture cli;
  cli.put("/v1/agent/service/register", {{"Name", "precious"}});
  cli.env["CONSUL_SYNC_OWNER"] = "";
  for (const auto& arguments : std::vector<Words>{{"purge", "--yes"},
                                                  {"purge", "--id-prefix", "", "--yes"},
                                                  {"purge", "--id-prefix=", "--yes"},
                                                  {"purge", "--owner", "", "--yes"},
                                                  {"purge", "", "--yes"}}) {
    CHECK(cli.run(arguments).status == 3);
  }
  CHECK(cli.proxy.requests().empty());
}

REAL_CONSUL_TEST(
    "IDs that the agent cannot deregister block nothing, and are evicted without harm to others") {
  CliFixture cli{ConsulOptions{}};
  cli.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", stuck_id}});
  cli.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", "x/../victim"}});
  cli.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", "clear\x1b[2Jscreen"}});
  cli.put("/v1/agent/service/register", {{"Name", "victim"}});
  cli.dir.write("s.json", definitions({{{"name", "web"}}}));
  cli.run_ok({"apply", "s.json"});
  REQUIRE(cli.passing("stuck") == 3);

  const Words purge{"purge", "--id-prefix", "_nomad-executor-", "--yes"};
  const auto evicted = cli.run_ok(purge);
  CHECK(evicted.out == containing(stuck_id));
  CHECK(evicted.out == containing("1 being evicted"));
  CHECK(cli.passing("stuck") == 2);
  cli.run_counted(purge);
  CHECK(cli.proxy.writes() == 0);

  CHECK(cli.run_ok({"purge", "--id", "x/../victim", "--id-prefix", "clear", "--yes"}).out ==
        containing(R"(clear\x1b[2Jscreen)"));
  CHECK(cli.passing("stuck") == 0);
  CHECK(cli.passing("victim") == 1);
  CHECK(cli.passing("web") == 1);
}

void consul_reaps_an_evicted_service() {
  CliFixture cli{ConsulOptions{}};
  cli.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", stuck_id}});
  cli.run_ok({"purge", "--id-prefix", "_nomad-executor-", "--yes"});
  CHECK(eventually([&] { return cli.services().empty() && cli.get("/v1/catalog/service/stuck").empty(); },
                   std::chrono::minutes{4}));
}

[[maybe_unused]] const bool eviction_outwaited =
    add_slow_test("Consul reaps an evicted service", consul_reaps_an_evicted_service, __FILE__, __LINE__);

REAL_CONSUL_TEST("purge says when a running daemon will bring a service back") {
  CliFixture cli;
  cli.dir.write("web.hcl", definition("web"));
  const auto warns = [&] { return has(cli.run_ok({"purge", "--owner", "me"}).err, "will bring back"); };
  auto daemon = cli.start({"run", "web.hcl", "--owner", "me"});
  REQUIRE(cli.wait_for_services({"web"}));
  CHECK(warns());
  daemon.reset();
  CHECK_FALSE(warns());

  // With another address for the agent, this daemon looks like one on another host. Only its lease shows it.
  daemon =
      cli.start({"run", "web.hcl", "--owner", "me", "--lease", "1h", "--http-addr", cli.consul.address()});
  REQUIRE(eventually([&] { return !cli.check("consul-sync lease").id.empty(); }));
  CHECK(cli.run_ok({"purge", "--id", "web", "--yes"}).err == containing("will bring back"));
}

}  // namespace
}  // namespace consul_sync::testing
