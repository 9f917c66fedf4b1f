#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// An old process with its service registered, and then its replacement, which has the same owner.
struct Overlap {
  Overlap() {
    old.engine.restored();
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
  overlap.old.engine.remove("web");
  overlap.run_both();
  CHECK(overlap.old.engine.synced("web").has_value());
  CHECK(overlap.old.names() == "added web");
  CHECK(overlap.old.count(Operation::register_service) == 2);
  CHECK(overlap.old.count(Operation::deregister_service) == 0);
}

TEST_CASE("a service of an unknown process is removed once its lease has lapsed") {
  Overlap overlap;
  overlap.old.engine.remove("web");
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
  overlap.old.engine.remove("web");
  overlap.old.run(1s);
  CHECK(overlap.old.names() == "web");
}

TEST_CASE("a replacement removes what an earlier process left") {
  Overlap overlap;
  overlap.replacement.run_due(*overlap.old.connection, overlap.old.fake.clock().now());
  CHECK(overlap.old.names().empty());
}

TEST_CASE("a process with no instance mark leaves the service of one that has, until its lease lapses") {
  Overlap overlap;
  Reconciler untied{{.owner = "me"}};
  untied.restored();
  auto& clock = overlap.old.fake.clock();
  untied.run_due(*overlap.old.connection, clock.now());
  CHECK(overlap.old.names() == "web");
  clock.advance(31s);
  untied.run_due(*overlap.old.connection, clock.now());
  CHECK(overlap.old.names().empty());
}

}  // namespace
}  // namespace consul_sync::testing
