#include "daemon/first_health.h"

#include "engine/simulated.h"

namespace consul_sync::daemon {
namespace {

using namespace std::chrono_literals;
using testing::containing;

struct WatchedForFirstHealth : testing::Simulated {
  void declare(std::vector<Check> checks) {
    const auto workload = testing::workload_of("web", std::move(checks));
    establish(workload);
    first_health.declared(workload.id, FirstHealthLog::waits_of(workload), fake.clock().now());
  }

  void watch_for(std::chrono::seconds time) {
    for (; time > 0s; time -= 1s) {
      run(1s);
      first_health.advance(fake.clock().now());
    }
  }

  std::vector<std::string> lines;
  FirstHealthLog first_health{engine, [this](LogLevel, const std::string& line) { lines.push_back(line); }};
};

Check ttl_of_seconds(std::string name, int seconds) {
  return {.name = std::move(name), .probe = TtlProbe{std::chrono::seconds{seconds}}};
}

TEST_CASE_FIXTURE(WatchedForFirstHealth,
                  "each check that never passes is logged once, when it has a result") {
  declare(
      {ttl_of_seconds("quick", 2), ttl_of_seconds("slow", 100), testing::ttl_check("fine", Health::passing)});
  watch_for(6s);
  REQUIRE(lines.size() == 1);
  CHECK(lines[0] == containing(R"("quick" has never passed in this run: TTL expired)"));
  watch_for(200s);
  REQUIRE(lines.size() == 2);
  CHECK(lines[1] == containing(R"("slow" has never passed)"));
  CHECK(first_health.next_due() == TimePoint::max());
}

TEST_CASE_FIXTURE(WatchedForFirstHealth, "a check that fails with no output is logged in the end") {
  declare({ttl_of_seconds("mute", 5)});
  for (int second = 0; second < 60; ++second) {
    testing::must(engine.update_ttl("web", "mute", Health::critical, ""));
    watch_for(1s);
  }
  REQUIRE(lines.size() == 1);
  CHECK(lines[0] == containing("has given no output"));
}

TEST_CASE_FIXTURE(WatchedForFirstHealth,
                  "a check that passes in time, or is not due yet, costs no line and no list") {
  auto fine = ttl_of_seconds("fine", 5);
  SUBCASE("passing") { fine.initial_status = Health::passing; }
  SUBCASE("not due") { fine.probe = TtlProbe{1h}; }
  declare({fine});
  for (int second = 0; second < 20; ++second) {
    if (fine.initial_status) testing::must(engine.update_ttl("web", "fine", Health::passing, ""));
    watch_for(1s);
  }
  CHECK(lines.empty());
  CHECK(passes() == 0);
}

}  // namespace
}  // namespace consul_sync::daemon
