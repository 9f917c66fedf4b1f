#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// Two services with leases, of which an operator has put `db` into maintenance mode a moment ago.
struct UnderMaintenance : Simulated {
  explicit UnderMaintenance(SyncOptions options = {.lease = 15s}) : Simulated(std::move(options)) {
    engine.restored();
    establish(both);
    must(backdoor->set_maintenance(db, "disk swap", {}));
  }

  [[nodiscard]] bool db_is_in_maintenance() const { return health("Service Maintenance Mode").has_value(); }
  [[nodiscard]] bool db_is_passing() const {
    return !fake.services().empty() && std::ranges::none_of(fake.checks(), [&](const CheckState& check) {
      return check.service == db && check.health == Health::critical;
    });
  }

  const ServiceId db{"db"};
  const Check reaping{.name = "up",
                      .probe = TtlProbe{1h},
                      .initial_status = Health::passing,
                      .deregister_critical_after = 1min};
  Workload both{.id = "w",
                .services = {{.name = "db", .checks = {reaping}, .id = db}, {.name = "web"}},
                .source = "w.hcl"};
};

TEST_CASE("a service that stops in maintenance mode stays, unreaped, and the others are removed") {
  UnderMaintenance scene;
  scene.engine.remove_now("w");
  scene.run();
  must(scene.engine.synced("w"));
  scene.fake.clear_requests();
  scene.run(3h);
  CHECK(scene.names() == "db");
  CHECK(scene.writes() == 0);

  SUBCASE("it is still in the mode when it starts again") {
    scene.establish(scene.both);
    CHECK(scene.db_is_in_maintenance());
    CHECK_FALSE(scene.health("consul-sync stop"));
  }
  SUBCASE("it is removed when the mode ends, and is not passing meanwhile") {
    must(scene.backdoor->set_maintenance(scene.db, {}, {}));
    CHECK_FALSE(scene.db_is_passing());
    scene.pass();
    CHECK(scene.names().empty());
  }
  SUBCASE("it is removed when its source comes back without it") {
    scene.both.services.erase(scene.both.services.begin());
    scene.establish(scene.both);
    CHECK(scene.names() == "web");
  }
}

TEST_CASE("a stop that is cut short is finished") {
  UnderMaintenance scene;
  scene.fake.inject({.status = 500, .operations = {Operation::deregister_check}});
  scene.engine.remove_now("w");
  scene.run(3h);
  CHECK(scene.names() == "db");
  CHECK(scene.fake.checks().size() == 2);
}

TEST_CASE("a service that is dropped goes at once, though it is in maintenance mode") {
  UnderMaintenance scene;
  scene.pass();
  scene.engine.remove("w");
  scene.run(1s);
  CHECK(scene.names().empty());
}

TEST_CASE("with keep_maintenance, every removal waits for the mode's end") {
  UnderMaintenance scene{{.keep_maintenance = true}};
  scene.engine.remove("w");
  scene.run(3h);
  CHECK(scene.names() == "db");
}

TEST_CASE("a mode that the caller asked for ends with its workload") {
  UnderMaintenance scene;
  must(scene.engine.enable_maintenance("w", "draining"));
  scene.run(1s);
  scene.engine.remove_now("w");
  scene.run(1s);
  CHECK(scene.names().empty());
}

TEST_CASE("the lease of a process that dies has a service reaped only outside maintenance mode") {
  UnderMaintenance scene;
  scene.pass();
  CHECK(scene.events.count(Event::Kind::repaired) == 0);
  std::string survivors = "db";
  SUBCASE("in the mode") {}
  SUBCASE("after the mode") {
    must(scene.backdoor->set_maintenance(scene.db, {}, {}));
    scene.run(1s);
    scene.pass();
    survivors = "";
  }
  scene.fake.clock().advance(3h);
  CHECK(scene.names() == survivors);
}

TEST_CASE("a drain keeps an operator's maintenance mode for the next start") {
  UnderMaintenance scene;
  must(scene.engine.begin_drain("w"));
  scene.run(1s);
  must(scene.engine.synced("w"));
  CHECK(scene.names() == "db");
  scene.establish(scene.both);
  CHECK(scene.db_is_in_maintenance());
}

}  // namespace
}  // namespace consul_sync::testing
