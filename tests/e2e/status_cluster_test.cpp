#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

/// Puts a managed service with one check into the catalog, on a node that has no agent.
void add_instance(const CliFixture& cli, const std::string& node, const std::string& name,
                  const std::string& health) {
  cli.put("/v1/catalog/register",
          {{"Node", node},
           {"Address", "192.0.2.1"},
           {"Service", {{"ID", name}, {"Service", name}, {"Port", 80}, {"Meta", {{"sync-owner", "fleet"}}}}},
           {"Check",
            {{"CheckID", name},
             {"Name", "http"},
             {"ServiceID", name},
             {"Status", health},
             {"Output", "HTTP 503\nmore"}}}});
}

REAL_CONSUL_TEST("status shows the whole cluster by service, with what is failing where and why") {
  const CliFixture cli{ConsulOptions{}};
  for (int i = 10; i < 30; ++i) {
    const auto node = "n" + std::to_string(i);
    add_instance(cli, node, "web", i < 15 ? "critical" : "passing");
    add_instance(cli, node, "db", "passing");
  }
  add_instance(cli, "n10", "cron", "passing");
  add_instance(cli, "n29", "search", "passing");
  cli.put("/v1/catalog/register",
          {{"Node", "n29"},
           {"Address", "192.0.2.1"},
           {"Check", {{"CheckID", "disk"}, {"Name", "disk"}, {"Status", "critical"}, {"Output", "full"}}}});

  CHECK(cli.run_ok({"status", "--cluster"}).out == R"(Nodes:
  - n29: its node's check "disk" is critical: full
search: 0 of 1 serving
  - see the causes of its nodes, above
web: 14 of 20 serving
  - n10, n11, n12, 2 more: check "http" is critical: HTTP 503
Serving: db 19/20, cron 1/1

20 nodes with 42 services: 34 serving, 8 not serving.
Add a service's name to see each of its instances, or --json for all.
)");
  CHECK(cli.run_ok({"status", "--cluster", "web"}).out ==
        containing(R"(not serving  "web" on node n14 on port 80)"));
  CHECK(cli.run_ok({"status", "--cluster", "--owner", "other"}).out == "No services.\n");
  CHECK(cli.run({"status", "--cluster", "cron", "--wait", "0"}).status == 0);
  CHECK(cli.run({"status", "--cluster", "db", "--wait", "0"}).err == containing("on node n29"));
  CHECK(cli.run({"status", "--cluster", "web.hcl"}).status == 3);

  const auto rows = Json::parse(cli.run_ok({"status", "--cluster", "--json"}).out)["services"];
  REQUIRE(rows.size() == 42);
  CHECK(rows[0]["name"] == "cron");
  CHECK(rows[0]["node"] == "n10");
}

REAL_CONSUL_TEST("status says that a check's output may be missing only from the catalog") {
  const CliFixture cli{ConsulOptions{}};
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("critical")}}}));
  cli.run_ok({"apply", "s.json"});
  CHECK(eventually([&] { return has(cli.run_ok({"status", "--cluster"}).out, "run `status` on the node"); }));
  CHECK_FALSE(has(cli.run_ok({"status"}).out, "run `status` on the node"));
}

}  // namespace
}  // namespace consul_sync::testing
