#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

constexpr auto lease = "consul-sync lease";

Workload with_restart(CheckRestart policy) {
  auto check = tcp_check("up", "app:80");
  check.interval = 10s;
  check.restart = policy;
  return workload_of("web", {check});
}

TEST_CASE("a lease beats three times a period, even while an edit is refused or the lists fail") {
  Simulated sim{{.lease = 15s}};
  auto web = workload_of("web");
  sim.establish(web);
  sim.fake.inject(always({.status = 400, .operations = {Operation::register_service}}));
  web.services[0].tags = {"refused"};
  must(sim.engine.set(web));
  sim.run(1min);
  sim.fake.inject(always({.status = 429, .operations = {Operation::list_services}}));
  sim.run(1min);
  CHECK(sim.count(Operation::update_check) == 24);
  CHECK(sim.health(lease) == Health::passing);

  sim.fake.clock().advance(15s);
  CHECK(sim.health(lease) == Health::critical);
  sim.fake.clock().advance(90s);
  CHECK(sim.names().empty());
}

/// Ten services, each with a token of its own, so that a pass reads eleven times.
Workload with_own_tokens() {
  Workload workload{.id = "many"};
  for (int i = 0; i < 10; ++i) {
    const auto name = "s" + std::to_string(i);
    workload.services.push_back({.name = name, .token = Secret{"token-of-" + name}});
  }
  return workload;
}

TEST_CASE("leases keep beating through a pass that takes longer than they last") {
  Simulated sim{{.lease = 15s, .resync_interval = 24h}};
  sim.establish(with_own_tokens());
  sim.fake.inject(always({.kind = Fault::Kind::delay, .delay = 2s, .operations = {Operation::list_checks}}));
  sim.engine.resync();
  const auto began = sim.fake.clock().now();
  while (sim.step()) {
    for (const auto& check : sim.fake.checks()) REQUIRE(check.health == Health::passing);
  }
  CHECK(sim.fake.clock().now() - began == 22s);
}

TEST_CASE("a report sent during a pass is not undone by what the pass read before it") {
  Simulated sim{{}, {.management_token = Secret{"root"}}};
  auto workload = with_own_tokens();
  // The pass is held before its last part, so it has read at least one of these.
  workload.services[0].checks = workload.services[1].checks = {ttl_check("up")};
  for (const auto& service : workload.services)
    sim.fake.set_token(service.token, {.services = {{service.name, mocks::Policy::Access::write}}});
  sim.establish(workload);
  sim.engine.resync();
  while (sim.passes() < workload.services.size()) REQUIRE(sim.step());
  for (const std::size_t index : {0U, 1U})
    must(sim.engine.update_ttl("many", workload.services[index].name + "/up", Health::passing, "ready"));
  sim.run();
  REQUIRE(sim.fake.requests().back().operation == Operation::list_checks);
  CHECK(sim.events.count(Event::Kind::health_changed) == 2);
  for (const auto& service : sim.engine.status("many")) CHECK(service.health == Health::passing);
}

TEST_CASE("a failed heartbeat starts a pass, and raises no alarm when that mends it") {
  Simulated sim{{.lease = 15s, .resync_interval = 24h}};
  sim.establish(workload_of("web"));
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  sim.run(5s);
  CHECK(sim.health(lease) == Health::passing);
  CHECK(sim.events.count(Event::Kind::failed) == 0);
}

TEST_CASE("a TTL report waits for its check, and good news expires") {
  Simulated sim;
  must(sim.engine.set(workload_of("web", {{.name = "up", .probe = TtlProbe{30s}}})));
  must(sim.engine.update_ttl("web", "up", Health::passing, "ready"));
  CHECK(error_of(sim.engine.update_ttl("web", "typo", Health::passing, "")) ==
        containing("no TTL check \"typo\""));
  sim.run();
  CHECK(sim.fake.checks().at(0).output == "ready");
  CHECK(sim.engine.status("web").at(0).health == Health::passing);

  sim.fake.stop();
  must(sim.engine.update_ttl("web", "up", Health::passing, "long ago"));
  sim.run(1min);
  sim.fake.restart(mocks::FakeAgent::Data::kept);
  sim.run(1s);
  CHECK(sim.health("up") == Health::critical);
}

TEST_CASE("a status that was declared and never seen is not put back") {
  Simulated sim;
  must(sim.engine.set(workload_of("web", {ttl_check("up", Health::passing)})));
  sim.run();
  CHECK(sim.health("up") == Health::passing);
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  sim.pass();
  CHECK(sim.health("up") == Health::critical);
}

TEST_CASE("a service that failed and was reaped between two passes comes back critical") {
  Simulated sim{{.resync_interval = 10min}};
  const Check check{.name = "up",
                    .probe = TtlProbe{30s},
                    .initial_status = Health::passing,
                    .deregister_critical_after = 1min};
  auto web = workload_of("web", {check});
  sim.establish(web);
  sim.run(5min);
  REQUIRE(sim.names().empty());
  SUBCASE("by a repair") { sim.pass(); }
  SUBCASE("by an edit") {
    web.services[0].tags = {"edited"};
    must(sim.engine.set(web));
    sim.run();
  }
  CHECK(sim.health("up") == Health::critical);
}

TEST_CASE("an edit that meets an empty agent keeps maintenance mode") {
  Simulated sim;
  auto web = workload_of("web");
  sim.establish(web);
  must(sim.engine.enable_maintenance("web", "upgrade"));
  sim.run();
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  web.services[0].tags = {"edited"};
  must(sim.engine.set(web));
  sim.run();
  CHECK(sim.fake.checks().at(0).notes == "upgrade");
}

TEST_CASE("a catalog that lags does not undo our own edit of overridable tags") {
  Simulated sim;
  Workload web{"web", {{.name = "web", .tags = {"first"}, .enable_tag_override = true}}};
  sim.establish(web);
  sim.fake.set_servers(mocks::FakeAgent::Servers::lagging);
  web.services[0].tags = {"second"};
  sim.establish(web);
  web.services[0].meta = {{"version", "2"}};
  sim.establish(web);
  CHECK(sim.fake.services().at(0).tags == Tags{"second"});
}

TEST_CASE("a renamed check takes the health that the old one has now, not at the last pass") {
  Simulated sim;
  sim.establish(workload_of("web", {ttl_check("old", Health::passing)}));
  must(sim.backdoor->update_ttl(sim.fake.checks().at(0).id, Health::warning, "", {}));
  must(sim.engine.set(workload_of("web", {ttl_check("new")})));
  sim.run();
  CHECK(sim.health("new") == Health::warning);
  CHECK(sim.fake.checks().size() == 1);
}

TEST_CASE("a service added to a workload in maintenance is never out of it") {
  Simulated sim;
  auto web = workload_of("web");
  sim.establish(web);
  must(sim.engine.enable_maintenance("web", "upgrade"));
  sim.run();
  sim.fake.inject(always({.operations = {Operation::set_maintenance}}));
  web.services.push_back({.name = "admin"});
  must(sim.engine.set(web));
  sim.run();
  CHECK(sim.fake.checks().size() == 2);
  CHECK(error_of(sim.engine.enable_maintenance("typo", "")) == containing("no workload"));
}

TEST_CASE("a restart is requested after the grace and the limit, with or without watches") {
  for (const bool watching : {false, true}) {
    CAPTURE(watching);
    Simulated sim;
    if (watching) sim.engine.set_watching({});
    must(sim.engine.set(with_restart({.limit = 3, .grace = 60s})));
    sim.run(79s);
    CHECK(sim.events.count(Event::Kind::restart_requested) == 0);
    sim.run(1s);
    REQUIRE(sim.events.count(Event::Kind::restart_requested) == 1);
    CHECK(sim.events.of(Event::Kind::restart_requested)[0].workload == "web");
  }
}

TEST_CASE("a recovery, an ignored warning or an agent's restart requests no restart") {
  Simulated sim;
  sim.fake.set_probe_result("app:80", Health::warning);
  must(sim.engine.set(with_restart({.limit = 4, .grace = 20s, .ignore_warnings = true})));
  for (int i = 0; i < 3; ++i) {
    sim.run(1min);
    sim.fake.set_probe_result("app:80", Health::critical);
    sim.run(20s);
    sim.fake.set_probe_result("app:80", Health::passing);
  }
  sim.run(1min);
  CHECK(sim.events.count(Event::Kind::health_changed) >= 6);

  must(sim.engine.set(with_restart({.limit = 1})));
  sim.fake.stop();
  sim.run(1min);
  sim.fake.restart(mocks::FakeAgent::Data::kept);
  sim.fake.inject({.status = 403});  // As while it starts.
  sim.run(1min);
  CHECK(sim.events.count(Event::Kind::restart_requested) == 0);
}

TEST_CASE("health is carried over only if it was seen in the last minute") {
  const struct {
    const char* name;
    bool watching;
    Duration running;
    Duration paused;
    Health expected;
  } rows[] = {
      {"just listed", false, 0s, 0s, Health::passing},
      {"listed long ago", false, 90s, 0s, Health::critical},
      {"watched all along", true, 90s, 0s, Health::passing},
      {"watched, but the process was paused", true, 0s, 90s, Health::critical},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Simulated sim{{.resync_interval = 24h}};
    if (row.watching) sim.engine.set_watching({});
    sim.establish(workload_of("web", {ttl_check("up", Health::passing)}));
    sim.run(row.running);
    sim.fake.clock().advance(row.paused);
    sim.fake.restart(mocks::FakeAgent::Data::wiped);
    sim.pass();
    CHECK(sim.health("up") == row.expected);
  }
}

TEST_CASE("health that waits a minute for its repair is not put back") {
  Simulated sim;
  sim.establish(workload_of("web", {ttl_check("up", Health::passing)}));
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  sim.fake.inject(always({.operations = {Operation::register_service}}));
  sim.run(2min);
  sim.fake.clear_faults();
  sim.run(1min);
  CHECK(sim.health("up") == Health::critical);
}

TEST_CASE("an event about a check carries the check and its health") {
  Simulated sim;
  sim.establish(workload_of("web", {ttl_check("up")}));
  must(sim.engine.update_ttl("web", "up", Health::warning, "slow"));
  sim.run();
  const auto check = sim.events.of(Event::Kind::health_changed).at(0).check.value();
  CHECK(check.name == "up");
  CHECK(check.health == Health::warning);
  CHECK(check.output == "slow");
}

TEST_CASE("a repair says that Consul reaped the service only if it was critical for long enough") {
  Simulated sim{{.lease = 15s}};
  auto check = ttl_check("up", Health::passing);
  check.deregister_critical_after = 1min;
  sim.establish(workload_of("web", {check}));
  std::string reason = "it was reaped by Consul after being critical";
  SUBCASE("its check fails") {
    must(sim.engine.update_ttl("web", "up", Health::critical, ""));
    sim.run(100s);
  }
  SUBCASE("its lease lapses while the process is stopped") { sim.fake.clock().advance(3min); }
  SUBCASE("someone removes it soon after its check fails") {
    sim.run(5min);
    must(sim.engine.update_ttl("web", "up", Health::critical, ""));
    sim.run(20s);
    must(sim.backdoor->deregister_service(only_id(sim.engine, "web"), {}));
    reason = "the agent had lost it";
  }
  sim.run(10s);
  CHECK(sim.events.of(Event::Kind::repaired).at(0).message == containing(reason));
}

}  // namespace
}  // namespace consul_sync::testing
