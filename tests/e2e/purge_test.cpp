#include <chrono>
#include <cstdlib>

#include "e2e/bench.h"

namespace consul_sync::testing {
namespace {

constexpr auto stuck_id = "_nomad-executor-1-web-example.test:80/ redirect=302,https://example.test";

REAL_CONSUL_TEST("purge lists, and removes only with --yes") {
  Bench bench;
  for (const auto* id : {"old-1", "old-2", "older"}) bench.put("/v1/agent/service/register", {{"Name", id}});
  bench.env["CONSUL_SYNC_OWNER"] = "not-meant-for-these";

  const auto listed = bench.counted({"purge", "--id-prefix", "old-"});
  CHECK(listed.out == containing("- \"old-1\", no owner\n- \"old-2\", no owner\nWould remove 2 services"));
  CHECK(bench.proxy.writes() == 0);

  CHECK(bench.ok({"purge", "--id-prefix", "old-", "--owner", "me", "--yes"}).out == "Nothing to remove.\n");
  bench.ok({"purge", "--id-prefix", "old-", "--yes"});
  CHECK(bench.names() == Words{"older"});
  bench.ok({"purge", "--id", "old", "--yes"});
  CHECK(bench.names() == Words{"older"});
  bench.ok({"purge", "--id", "older", "--yes"});
  CHECK(bench.services().empty());
}

REAL_CONSUL_TEST("purge refuses to take an empty word for everything") {
  Bench bench;
  bench.put("/v1/agent/service/register", {{"Name", "precious"}});
  bench.env["CONSUL_SYNC_OWNER"] = "";
  for (const auto& arguments : std::vector<Words>{{"purge", "--yes"},
                                                  {"purge", "--id-prefix", "", "--yes"},
                                                  {"purge", "--id-prefix=", "--yes"},
                                                  {"purge", "--owner", "", "--yes"},
                                                  {"purge", "", "--yes"}}) {
    CHECK(bench.run(arguments).status == 3);
  }
  CHECK(bench.proxy.requests().empty());
}

REAL_CONSUL_TEST(
    "IDs that the agent cannot deregister block nothing, and are evicted without harm to others") {
  Bench bench{ConsulOptions{}};
  bench.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", stuck_id}});
  bench.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", "x/../victim"}});
  bench.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", "clear\x1b[2Jscreen"}});
  bench.put("/v1/agent/service/register", {{"Name", "victim"}});
  bench.dir.write("s.json", definitions({{{"name", "web"}}}));
  bench.ok({"apply", "s.json"});
  REQUIRE(bench.passing("stuck") == 3);

  const Words purge{"purge", "--id-prefix", "_nomad-executor-", "--yes"};
  const auto evicted = bench.ok(purge);
  CHECK(evicted.out == containing(stuck_id));
  CHECK(evicted.out == containing("1 being evicted"));
  CHECK(bench.passing("stuck") == 2);
  bench.counted(purge);
  CHECK(bench.proxy.writes() == 0);

  CHECK(bench.ok({"purge", "--id", "x/../victim", "--id-prefix", "clear", "--yes"}).out ==
        containing(R"(clear\x1b[2Jscreen)"));
  CHECK(bench.passing("stuck") == 0);
  CHECK(bench.passing("victim") == 1);
  CHECK(bench.passing("web") == 1);
}

void consul_reaps_an_evicted_service() {
  Bench bench{ConsulOptions{}};
  bench.put("/v1/agent/service/register", {{"Name", "stuck"}, {"ID", stuck_id}});
  bench.ok({"purge", "--id-prefix", "_nomad-executor-", "--yes"});
  CHECK(eventually([&] { return bench.services().empty() && bench.get("/v1/catalog/service/stuck").empty(); },
                   std::chrono::minutes{4}));
}

// It waits 90 s for Consul's reaper. It is left unregistered, not skipped, since a skip means a missing
// agent.
[[maybe_unused]] const int slow_test =
    std::getenv("CONSUL_SYNC_SLOW_TESTS") == nullptr
        ? 0
        : doctest::detail::regTest(
              doctest::detail::TestCase{consul_reaps_an_evicted_service, __FILE__, __LINE__,
                                        doctest_detail_test_suite_ns::getCurrentTestSuite()} *
              "Consul reaps an evicted service");

}  // namespace
}  // namespace consul_sync::testing
