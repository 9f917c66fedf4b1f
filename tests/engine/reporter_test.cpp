#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// A database whose probes say, once a second, that it is the primary or that it is a replica.
struct PrimaryOrReplica : Simulated {
  PrimaryOrReplica() {
    establish(database);
    probe_for(2s, "primary");
  }

  void probe_for(Duration span, const std::string& answer) {
    for (; span > 0s; span -= 1s) {
      for (const auto* role : {"primary", "replica"})
        must(engine.update_role("w", "pg", role, role == answer, ""));
      run(1s);
    }
  }

  [[nodiscard]] std::vector<std::string> withheld_renewals() const {
    std::vector<std::string> messages;
    for (const auto& event : events.of(Event::Kind::failed)) {
      if (event.message.find("is not being renewed") != std::string::npos) messages.push_back(event.message);
    }
    return messages;
  }

  const Probe probe = HttpProbe{"http://localhost/"};
  Workload database{
      "w",
      {{.name = "pg",
        .roles = {{.tags = {"primary"}, .probe = probe}, {.tags = {"replica"}, .probe = probe}}}}};
};

TEST_CASE("only a role that the agent may hold stops the lease, and that is logged once") {
  PrimaryOrReplica scene;
  scene.fake.inject(
      always({.status = 500, .operations = {Operation::register_service, Operation::list_services}}));
  scene.database.services[0].meta = {{"version", "2"}};
  must(scene.engine.set(scene.database));
  scene.probe_for(40s, "primary");
  CHECK(scene.health("consul-sync lease") == Health::passing);
  CHECK(scene.withheld_renewals().empty());

  scene.probe_for(16s, "replica");
  CHECK(scene.fake.checks().at(0).health == Health::critical);
  REQUIRE(scene.withheld_renewals().size() == 1);
  CHECK(scene.withheld_renewals()[0].ends_with("the role \"primary\", which no probe confirms"));
}

TEST_CASE("overdue results stop the lease, and that is logged once for each time") {
  PrimaryOrReplica scene;
  for (const std::size_t times : {1, 2}) {
    scene.run(30s);
    REQUIRE(scene.withheld_renewals().size() == times);
    CHECK(scene.withheld_renewals().back().ends_with("is overdue"));
    scene.probe_for(3s, "primary");
  }
}

TEST_CASE("a check's TTL does not run out if the agent takes reports again a second before") {
  for (const Duration ttl : {10s, 32s, 600s}) {
    CAPTURE(ttl.count());
    Simulated sim;
    sim.establish(workload_of("web", {{.name = "beat", .probe = TtlProbe{ttl}}}));
    const auto report = [&] { must(sim.engine.update_ttl("web", "beat", Health::passing, "")); };
    report();
    sim.run(2s);
    sim.fake.inject(always({.status = 500, .operations = {Operation::update_check}}));
    report();
    sim.run(ttl - 3s);
    CHECK(sim.count(Operation::update_check) < 30);
    sim.fake.clear_faults();
    sim.run(1100ms);
    CHECK(sim.health("beat") == Health::passing);
  }
}

TEST_CASE("a lease that lapses early is written again, once") {
  Simulated sim{{.lease = 15s}};
  sim.establish(workload_of("web"));
  const auto held = sim.fake.checks().at(0);
  must(sim.backdoor->register_check(held.service, {.name = held.name, .probe = TtlProbe{2s}, .id = held.id},
                                    {}));
  for (int second = 0; second < 60; ++second) {
    sim.pass();
    sim.run(900ms);
    if (second > 10) CHECK(sim.health(held.name) == Health::passing);
  }
  CHECK(sim.count(Operation::register_service) == 1);
}

TEST_CASE("a service that the agent has lost gets its lease first, and its role at once after that") {
  PrimaryOrReplica scene;
  must(scene.backdoor->deregister_service(scene.fake.services().at(0).id, {}));
  scene.fake.clear_requests();
  scene.engine.resync();
  while (scene.count(Operation::register_service) == 0) REQUIRE(scene.step());
  CHECK(scene.fake.services().at(0).tags.empty());
  CHECK(scene.health("consul-sync lease") == Health::passing);
  scene.run();
  CHECK(scene.fake.services().at(0).tags == Tags{"primary"});
}

}  // namespace
}  // namespace consul_sync::testing
