#include <chrono>

#include "e2e/desk.h"
#include "e2e/slow.h"

namespace consul_sync::testing {
namespace {

constexpr auto stuck_id = "_nomad-executor-1-web-example.test:80/ redirect=302,https://example.test";

REAL_CONSUL_TEST("purge lists, and removes only with --yes") {
  ConsulDesk desk;
  for (const auto* id : {"old-1", "old-2", "older"}) desk.put("/v1/agent/service/register", {{"Name", id}});
  desk.env["CONSUL_SYNC_OWNER"] = "not-meant-for-these";

  const auto listed = desk.counted({"purge", "--id-prefix", "old-"});
  CHECK(listed.out == containing("- \"old-1\", no owner\n- \"old-2\", no owner\nWould remove 2 services"));
  CHECK(desk.proxy.writes() == 0);

  CHECK(desk.ok({"purge", "--id-prefix", "old-", "--owner", "me", "--yes"}).out == "Nothing to remove.\n");
  desk.ok({"purge", "--id-prefix", "old-", "--yes"});
  CHECK(desk.names() == Words{"older"});
  desk.ok({"purge", "--id", "old", "--yes"});
  CHECK(desk.names() == Words{"older"});
  desk.ok({"purge", "--id", "older", "--yes"});
  CHECK(desk.services().empty());
}

REAL_CONSUL_TEST("purge refuses to take an empty word for everything") {
  ConsulDesk desk;
  desk.put("/v1/agent/service/register", {{"Name", "precious"}});
  desk.env["CONSUL_SYNC_OWNER"] = "";
  for (const auto& arguments : std::vector<Words>{{"purge", "--yes"},
                                                  {"purge", "--id-prefix", "", "--yes"},
                                                  {"purge", "--id-prefix=", "--yes"},
                                                  {"purge", "--owner", "", "--yes"},
                                                  {"purge", "", "--yes"}}) {
    CHECK(desk.run(arguments).status == 3);
  }
  CHECK(desk.proxy.requests().empty());
}

REAL_CONSUL_TEST(
    "IDs that the agent cannot deregister block nothing, and are evicted without harm to others") {
  ConsulDesk desk{ConsulOptions{}};
  desk.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", stuck_id}});
  desk.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", "x/../victim"}});
  desk.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", "clear\x1b[2Jscreen"}});
  desk.put("/v1/agent/service/register", {{"Name", "victim"}});
  desk.dir.write("s.json", definitions({{{"name", "web"}}}));
  desk.ok({"apply", "s.json"});
  REQUIRE(desk.passing("stuck") == 3);

  const Words purge{"purge", "--id-prefix", "_nomad-executor-", "--yes"};
  const auto evicted = desk.ok(purge);
  CHECK(evicted.out == containing(stuck_id));
  CHECK(evicted.out == containing("1 being evicted"));
  CHECK(desk.passing("stuck") == 2);
  desk.counted(purge);
  CHECK(desk.proxy.writes() == 0);

  CHECK(desk.ok({"purge", "--id", "x/../victim", "--id-prefix", "clear", "--yes"}).out ==
        containing(R"(clear\x1b[2Jscreen)"));
  CHECK(desk.passing("stuck") == 0);
  CHECK(desk.passing("victim") == 1);
  CHECK(desk.passing("web") == 1);
}

void consul_reaps_an_evicted_service() {
  ConsulDesk desk{ConsulOptions{}};
  desk.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", stuck_id}});
  desk.ok({"purge", "--id-prefix", "_nomad-executor-", "--yes"});
  CHECK(eventually([&] { return desk.services().empty() && desk.get("/v1/catalog/service/stuck").empty(); },
                   std::chrono::minutes{4}));
}

[[maybe_unused]] const bool eviction_outwaited =
    add_slow_test("Consul reaps an evicted service", consul_reaps_an_evicted_service, __FILE__, __LINE__);

}  // namespace
}  // namespace consul_sync::testing
