#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// An old process with its service registered, and then its replacement, which has the same owner.
struct Overlap {
  Overlap() {
    old.reconciler.restored();
    old.establish(workload_of("web"));
    replacement.restored();
  }

  void run_both() {
    for (int i = 0; i < 5; ++i) {
      replacement.resync();
      replacement.run_due(*old.connection, old.fake.clock().now());
      old.pass();
    }
  }

  Simulated old{{.lease = 15s, .instance = "old"}};
  Reconciler replacement{{.owner = "me", .lease = 15s, .instance = "new"}};
};

TEST_CASE("an old process neither repairs nor removes what its replacement has registered") {
  Overlap overlap;
  auto web = workload_of("web");
  SUBCASE("with the same declaration") {}
  SUBCASE("with another") { web.services[0].tags = {"v2"}; }
  must(overlap.replacement.set(web));
  must(overlap.replacement.set(workload_of("added")));
  overlap.run_both();
  overlap.old.reconciler.remove("web");
  overlap.run_both();
  CHECK(overlap.old.reconciler.synced("web").has_value());
  CHECK(overlap.old.names() == "added web");
  CHECK(overlap.old.count(Operation::register_service) == 2);
  CHECK(overlap.old.count(Operation::deregister_service) == 0);
}

TEST_CASE("a service of an unknown process is removed once its lease has lapsed") {
  Overlap overlap;
  overlap.old.reconciler.remove("web");
  must(overlap.replacement.set(workload_of("added")));
  overlap.run_both();
  overlap.old.run(10s);
  overlap.old.pass();
  CHECK(overlap.old.names() == "added");
  overlap.old.run(10s);
  overlap.old.pass();
  CHECK(overlap.old.names().empty());
}

TEST_CASE("a drain lists first, so it sees a replacement that registered a moment ago") {
  Overlap overlap;
  must(overlap.replacement.set(workload_of("web")));
  overlap.replacement.run_due(*overlap.old.connection, overlap.old.fake.clock().now());
  overlap.old.reconciler.remove("web");
  overlap.old.run(1s);
  CHECK(overlap.old.names() == "web");
}

TEST_CASE("a replacement removes what an earlier process left") {
  Overlap overlap;
  overlap.replacement.run_due(*overlap.old.connection, overlap.old.fake.clock().now());
  CHECK(overlap.old.names().empty());
}

TEST_CASE(
    "with keep_maintenance, a service in that mode is left for Consul to reap, and the others are removed") {
  Simulated sim{{.lease = 15s, .keep_maintenance = true}};
  sim.reconciler.restored();
  sim.establish({.id = "w", .services = {{.name = "db"}, {.name = "web"}}});
  for (const auto& service : sim.reconciler.status()) {
    if (service.name == "db") must(sim.backdoor->set_maintenance(service.id, "disk swap", {}));
  }
  sim.reconciler.remove("w");
  sim.run();
  must(sim.reconciler.synced("w"));
  sim.fake.clear_requests();
  sim.run(55s);
  CHECK(sim.names() == "db");
  CHECK(sim.health("consul-sync lease") == Health::critical);
  sim.run(40s);
  CHECK(sim.names().empty());
  CHECK(sim.writes() == 0);
}

}  // namespace
}  // namespace consul_sync::testing
