#include "model/roles.h"

#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

struct WithRole : Simulated {
  explicit WithRole(int successes = 1) {
    const Role primary{.tags = {"primary"}, .probe = HttpProbe{"http://localhost/"}, .successes = successes};
    establish({"w", {{.name = "pg", .roles = {primary}}}});
  }

  /// Reports the result, and returns whether the agent then has the role.
  bool probe(bool succeeded) {
    must(engine.update_role("w", "pg", "primary", succeeded, "output"));
    run();
    return !fake.services().at(0).tags.empty();
  }

  [[nodiscard]] Health lease() const { return fake.checks().at(0).health; }
};

TEST_CASE(
    "a role is granted after its successes, withdrawn at one failure, and each change is one registration") {
  WithRole scene{3};
  std::string held;
  for (const char result : std::string{"++-++++-+"}) held += scene.probe(result == '+') ? 'y' : 'n';
  CHECK(held == "nnnnnyynn");
  CHECK(scene.count(Operation::register_service) == 2);
  CHECK(scene.passes() == 0);
  CHECK_FALSE(scene.engine.update_role("w", "pg", "other", true, ""));
}

TEST_CASE("a flapping role's grants are delayed and reported, and its withdrawals are not") {
  WithRole scene;
  int grants = 0;
  for (int turn = 0; turn < 300; ++turn) {
    grants += scene.probe(true) ? 1 : 0;
    CHECK_FALSE(scene.probe(false));
    scene.run(200ms);
  }
  CHECK(grants == 9);
  CHECK(scene.engine.status().at(0).roles.at(0).flapping);

  for (int second = 0; second < 62; ++second) {
    scene.probe(true);
    scene.run(1s);
  }
  CHECK_FALSE(scene.engine.status().at(0).roles.at(0).flapping);
  CHECK_FALSE(scene.probe(false));
  CHECK(scene.probe(true));
}

TEST_CASE("a change of role restarts the checks only while another process may be writing the service") {
  const auto with_ttl = [](Duration ttl) {
    const Role primary{.tags = {"primary"}, .probe = HttpProbe{"http://localhost/"}, .interval = 1h};
    return Workload{
        "w", {{.name = "pg", .checks = {{.name = "beat", .probe = TtlProbe{ttl}}}, .roles = {primary}}}};
  };
  Simulated scene;
  must(scene.backdoor->register_service(must(resolve(with_ttl(1h), "me")).front().service));
  scene.establish(with_ttl(10s));

  const auto health_after_change = [&](bool succeeded) {
    must(scene.engine.update_ttl("w", "beat", Health::passing, ""));
    scene.run(6s);
    must(scene.engine.update_role("w", "pg", "primary", succeeded, ""));
    scene.run(6s);
    return scene.health("beat");
  };
  CHECK(health_after_change(true) == Health::passing);
  scene.run(4min);
  CHECK(health_after_change(false) == Health::critical);
}

TEST_CASE("the lease lapses when results stop, and passes again when they come") {
  WithRole scene;
  REQUIRE(scene.probe(true));
  scene.run(20s);
  CHECK(scene.lease() == Health::critical);
  scene.probe(true);
  scene.run(1s);
  CHECK(scene.lease() == Health::passing);
}

TEST_CASE("the lease lapses while a withdrawal cannot be written") {
  WithRole scene;
  REQUIRE(scene.probe(true));
  scene.fake.inject(always({.status = 403, .operations = {Operation::register_service}}));
  for (int second = 0; second < 16; ++second) {
    REQUIRE(scene.probe(false));
    scene.run(1s);
  }
  CHECK(scene.lease() == Health::critical);
}

TEST_CASE("the lease lapses if a grant's reply was lost, no list works, and the probe now fails") {
  WithRole scene;
  REQUIRE_FALSE(scene.probe(false));
  scene.fake.inject({.kind = Fault::Kind::drop_after, .operations = {Operation::register_service}});
  scene.fake.inject(always({.status = 500, .operations = {Operation::list_services}}));
  REQUIRE(scene.probe(true));
  for (int second = 0; second < 16; ++second) {
    REQUIRE(scene.probe(false));
    scene.run(1s);
  }
  CHECK(scene.lease() == Health::critical);
}

TEST_CASE("a write that fails halfway leaves no role without a lease") {
  WithRole scene;
  REQUIRE_FALSE(scene.probe(false));
  must(scene.fake.connect()->deregister_check(scene.fake.checks().at(0).id, {}));
  scene.fake.inject(
      always({.kind = mocks::Fault::Kind::half_apply, .operations = {Operation::register_service}}));
  scene.engine.resync();
  scene.run(1s);
  scene.probe(true);
  scene.run(2s);
  REQUIRE(scene.fake.services().at(0).tags == Tags{"primary"});
  CHECK(scene.fake.checks().size() == 1);
}

TEST_CASE("an agent's registrar refuses an external service") {
  Simulated scene;
  CHECK(error_of(scene.engine.set({"w", {{.name = "db", .node = ExternalNode{"rds", "192.0.2.1"}}}})) ==
        containing("belongs in the catalog"));
  scene.run();
  CHECK(scene.fake.services().empty());
}

TEST_CASE("the agent shows the result that changed a role as soon as it shows the change") {
  WithRole scene;
  scene.probe(true);
  scene.run(2s);
  scene.probe(false);
  CHECK(role_result_in(scene.fake.checks().at(0).output, "primary") == "failed: output");
}

}  // namespace
}  // namespace consul_sync::testing
