#include "daemon/first_health.h"

#include "runtime/simulated.h"

namespace consul_sync::daemon {
namespace {

using namespace std::chrono_literals;
using testing::containing;

struct WatchedForFirstHealth : testing::Simulated {
  void declare(std::vector<Check> checks) {
    establish(testing::workload_of("web", std::move(checks)));
    first_health.expect_new_checks(fake.clock().now());
  }

  void watch_for(std::chrono::seconds time) {
    for (; time > 0s; time -= 1s) {
      run(1s);
      first_health.advance(fake.clock().now());
    }
  }

  std::vector<std::string> lines;
  FirstHealthLog first_health{reconciler,
                              [this](LogLevel, const std::string& line) { lines.push_back(line); }};
};

TEST_CASE_FIXTURE(WatchedForFirstHealth,
                  "a check that never passes is logged once, as soon as it has output") {
  declare({testing::ttl_check("spoken"), testing::ttl_check("silent"),
           testing::ttl_check("fine", Health::passing)});
  for (const auto& check : testing::must(backdoor->checks({}))) {
    if (check.name == "spoken")
      testing::must(backdoor->update_ttl(check.id, Health::critical, "no disk", {}));
  }
  watch_for(6s);
  REQUIRE(lines.size() == 1);
  CHECK(lines[0] == containing(R"("spoken" has never passed in this run: no disk)"));
  watch_for(300s);
  REQUIRE(lines.size() == 2);
  CHECK(lines[1] == containing(R"("silent" has never passed in this run, and has given no output)"));
  CHECK(first_health.next_due() == TimePoint::max());
}

TEST_CASE_FIXTURE(WatchedForFirstHealth, "a service that passes in time costs no line and no list") {
  declare({testing::ttl_check("fine", Health::passing)});
  watch_for(10s);
  CHECK(lines.empty());
  CHECK(passes() == 0);
  CHECK(first_health.next_due() == TimePoint::max());
}

}  // namespace
}  // namespace consul_sync::daemon
