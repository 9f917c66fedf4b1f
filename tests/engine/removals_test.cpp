#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

Service leftover(const std::string& id) { return {.name = "old", .meta = {{"sync-owner", "me"}}, .id = id}; }

TEST_CASE("before restored(), what was removed goes and what is unknown stays") {
  Simulated sim;
  must(sim.backdoor->register_service(leftover("old")));
  sim.establish(workload_of("web"));
  sim.engine.remove("web");
  sim.run(1h);
  CHECK(sim.names() == "old");
  sim.engine.restored();
  sim.run();
  CHECK(sim.names().empty());
}

TEST_CASE("a workload that was only ever refused keeps leftovers, which may be its own") {
  Simulated sim;
  must(sim.backdoor->register_service(leftover("old")));
  CHECK_FALSE(sim.engine.set({"web", {{.name = "web", .port = -1}}}).has_value());
  sim.record_events();
  CHECK(sim.events.count(Event::Kind::failed) == 1);
  sim.engine.restored();
  sim.run(1h);
  CHECK(sim.names() == "old");
  sim.engine.remove("web");
  sim.run();
  CHECK(sim.names().empty());
}

TEST_CASE("a refused edit leaves the last good services in place") {
  Simulated sim;
  sim.engine.restored();
  sim.establish(workload_of("web"));
  CHECK_FALSE(sim.engine.set({"web", {{.name = "other", .port = -1}}}).has_value());
  sim.run(1h);
  CHECK(sim.names() == "web");
}

TEST_CASE("while removals are held, a service can move between workloads untouched") {
  Simulated sim;
  const Service moving{.name = "moving", .id = "moving"};
  sim.establish({"a", {moving, {.name = "dropped"}}});
  CHECK(error_of(sim.engine.set({"b", {moving}})) == containing("used twice"));
  sim.engine.hold_removals(2s);
  sim.engine.remove("a");
  sim.run(1999ms);
  must(sim.engine.set({"b", {moving}}));
  CHECK(sim.names() == "dropped moving");
  sim.run(1ms);
  CHECK(sim.names() == "moving");
  CHECK(sim.writes() == 1);
}

TEST_CASE("an edit frees only the IDs that it drops, and writes only the services that it changes") {
  Simulated sim;
  const Service kept{.name = "kept", .id = "kept"};
  const Service dropped{.name = "dropped", .id = "dropped"};
  Service edited{.name = "edited", .id = "edited"};
  sim.establish({"a", {kept, dropped, edited}});
  const auto writes_before = sim.writes();
  edited.port = 81;
  must(sim.engine.set({"a", {kept, edited}}));
  CHECK(error_of(sim.engine.set({"b", {kept}})) == containing("used twice"));
  CHECK(error_of(sim.engine.set({"b", {edited}})) == containing("used twice"));
  must(sim.engine.set({"b", {dropped}}));
  sim.run();
  CHECK(sim.names() == "dropped edited kept");
  CHECK(sim.writes() == writes_before + 1);
}

TEST_CASE("remove_now is not delayed by a hold, and does not end it") {
  Simulated sim;
  sim.establish(workload_of("held"));
  sim.establish(workload_of("stopped"));
  sim.engine.hold_removals(1min);
  sim.engine.remove("held");
  sim.engine.remove_now("stopped");
  sim.run(1s);
  CHECK(sim.names() == "held");
}

TEST_CASE("a renamed task's old service stays until the new one is registered") {
  Simulated sim;
  auto web = workload_of("web");
  sim.establish(web);
  const auto old_id = only_id(sim.engine, "web");
  sim.fake.inject(always({.operations = {Operation::register_service}}));
  web.services[0].task = "renamed";
  must(sim.engine.set(web));
  sim.run(10min);
  CHECK(sim.fake.services().at(0).id == old_id);
  SUBCASE("and then goes") {
    sim.fake.clear_faults();
    sim.run(1min);
    CHECK(sim.names() == "web");
    CHECK(sim.fake.services().at(0).id != old_id);
  }
  SUBCASE("or goes at once with its workload") {
    sim.engine.remove("web");
    sim.run();
    CHECK(sim.names().empty());
  }
}

TEST_CASE("a service that the agent lost is registered once more, so that it leaves the catalog too") {
  Simulated sim;
  sim.establish(workload_of("web"));
  sim.fake.stop();
  sim.engine.remove("web");
  sim.run(1s);
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  sim.fake.clear_requests();
  sim.run(1s);
  CHECK(sim.count(Operation::register_service) == 1);
  CHECK(sim.count(Operation::deregister_service) == 1);
  CHECK(sim.names().empty());
  CHECK(sim.engine.synced("web").has_value());
}

TEST_CASE("a sidecar that becomes a service of its own stays") {
  Simulated sim;
  sim.establish({"w", {{.name = "web", .port = 80, .sidecar = Service{}, .id = "web"}}});
  sim.establish(
      {"w", {{.name = "own", .id = "web-sidecar-proxy"}, {.name = "web", .port = 80, .id = "web"}}});
  CHECK(sim.names() == "own web");
}

TEST_CASE("a leftover that the agent cannot address is evicted once, and blocks nothing") {
  Simulated sim;
  must(sim.backdoor->register_service(leftover("https://old")));
  sim.engine.restored();
  sim.establish(workload_of("web"));
  CHECK(sim.health("consul-sync eviction") == Health::critical);
  sim.run(2min);
  CHECK(sim.names() == "web");
  CHECK(sim.writes() == 0);
  CHECK(sim.events.count(Event::Kind::evicted) == 1);
}

TEST_CASE("an ID that changes only its case stays in the catalog") {
  Simulated sim;
  sim.establish({"web", {{.name = "web", .id = "WEB"}}});
  must(sim.engine.set({"web", {{.name = "web", .id = "web"}}}));
  sim.run();
  const auto listed = sim.fake.catalog().services;
  CHECK(std::ranges::count(listed, ServiceId{"web"}, &Service::id) == 1);
}

TEST_CASE("the removal of a service that keeps coming back backs off") {
  Simulated sim;
  sim.engine.restored();
  for (int i = 0; i < 3000; ++i) {
    must(sim.backdoor->register_service(leftover("old")));
    sim.pass();
  }
  CHECK(sim.writes() < 20);
  CHECK(sim.events.of(Event::Kind::contested).at(0).message == containing("same owner"));
}

TEST_CASE("holds that keep coming delay each removal by the longest hold, counted from its own start") {
  Simulated sim{{.longest_removal_hold = 8s}};
  for (const auto* name : {"early", "late"}) sim.establish(workload_of(name));
  const auto keep_holding = [&](int seconds) {
    for (int i = 0; i < seconds; ++i) {
      sim.engine.hold_removals(2s);
      sim.pass();
      sim.run(900ms);
    }
  };
  sim.engine.remove("early");
  keep_holding(7);
  sim.engine.remove("late");
  CHECK(sim.names() == "early late");
  keep_holding(1);
  CHECK(sim.names() == "late");
  keep_holding(7);
  CHECK(sim.names().empty());
}

TEST_CASE("a service that removal_of keeps stays, until the answer changes") {
  auto answer = Removal::never;
  Simulated sim{{.removal_of = [&](const Service& listed) {
    return listed.meta.at("sync-source") == "api.json" ? answer : Removal::now;
  }}};
  sim.engine.restored();
  for (const std::string name : {"api", "web"}) {
    sim.establish({.id = name, .services = {{.name = name}}, .source = name + ".json"});
    sim.engine.remove(name);
  }
  sim.run(60s);
  CHECK(sim.names() == "api");
  answer = Removal::now;
  sim.pass();
  CHECK(sim.names().empty());
}

TEST_CASE("no other source takes the ID of a reserved source's service") {
  Simulated sim;
  sim.establish({.id = "a", .services = {{.name = "web", .port = 80, .id = "web"}}, .source = "a.json"});
  Reconciler next{{.owner = "me"}};
  next.reserve_sources({"a.json"});
  must(next.set({.id = "b", .services = {{.name = "web", .port = 81, .id = "web"}}, .source = "b.json"}));
  next.run_due(*sim.connection, sim.fake.clock().now());
  CHECK(sim.fake.services().at(0).port == 80);
  CHECK(next.status().at(0).state == SyncState::failing);

  next.reserve_sources({});
  sim.fake.clock().advance(1s);
  next.run_due(*sim.connection, sim.fake.clock().now());
  CHECK(sim.fake.services().at(0).port == 81);
}

TEST_CASE("a new source is written in place, and is no part of the digest") {
  Simulated sim;
  auto web = workload_of("web");
  sim.establish(web);
  auto meta = sim.fake.services().at(0).meta;
  web.source = meta["sync-source"] = "web.json";
  sim.establish(web);
  CHECK(sim.fake.services().at(0).meta == meta);
}

}  // namespace
}  // namespace consul_sync::testing
