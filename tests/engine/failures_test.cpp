#include <set>

#include "engine/simulated.h"
#include "model/marks.h"
#include "target/errors.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a failing service backs off alone, with jitter, and says why") {
  Simulated sim;
  sim.fake.inject(always({.operations = {Operation::register_service}, .subject = "bad"}));
  for (const auto* name : {"a", "bad", "z"}) must(sim.engine.set(workload_of(name)));
  sim.run();
  CHECK(sim.names() == "a z");
  CHECK(sim.engine.status("bad").at(0).state == SyncState::failing);
  CHECK(error_of(sim.engine.synced("bad")) == containing("the agent answered 500"));

  sim.run(5min);
  sim.fake.clear_requests();
  sim.run(10min);
  std::set<Duration> gaps;
  std::optional<TimePoint> last;
  for (const auto& request : sim.fake.requests()) {
    if (request.operation != Operation::register_service) continue;
    if (last) gaps.insert(request.at - *last);
    last = request.at;
  }
  REQUIRE(gaps.size() >= 8);
  CHECK(*gaps.begin() >= 30s);
  CHECK(*gaps.rbegin() <= 60s);

  sim.fake.clear_faults();
  sim.run(1min);
  CHECK(sim.names() == "a bad z");
}

TEST_CASE("an agent that fails every request gets few of them, and loses nothing") {
  const Fault faults[] = {{.status = 429},
                          {.status = 500},
                          {.kind = Fault::Kind::drop_before},
                          {.kind = Fault::Kind::garbage},
                          {.kind = Fault::Kind::delay, .delay = 1h}};
  for (const auto& fault : faults) {
    CAPTURE(fault.kind);
    Simulated sim;
    sim.engine.restored();
    sim.establish(workload_of("web"));
    sim.fake.inject(always(fault));
    sim.engine.resync();
    const auto start = sim.fake.clock().now();
    while (sim.fake.clock().now() < start + 5min) sim.run(1s);
    CHECK(sim.fake.requests().size() < 60);
    CHECK(sim.writes() == 0);
    CHECK(sim.engine.agent_error().has_value());
    sim.fake.clear_faults();
    sim.run(10s);
    CHECK_FALSE(sim.engine.agent_error().has_value());
    CHECK(sim.events.count(Event::Kind::agent_recovered) == 1);
  }
}

TEST_CASE("an agent that is back empty is filled within half a second, however long it was away") {
  Simulated sim;
  sim.establish(workload_of("web"));
  sim.fake.stop();
  sim.engine.resync();
  sim.run(10min);
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  sim.run(500ms);
  CHECK(sim.names() == "web");
}

TEST_CASE("after a lost reply a service is pending until a pass proves it whole") {
  Simulated sim;
  sim.fake.inject({.kind = Fault::Kind::drop_after, .operations = {Operation::register_service}});
  must(sim.engine.set(workload_of("web", {ttl_check("up")})));
  sim.run();
  CHECK(sim.names() == "web");
  CHECK_FALSE(sim.engine.synced("web").has_value());
  sim.run(1s);
  CHECK(sim.engine.synced("web").has_value());
  CHECK(sim.writes() == 1);
}

TEST_CASE("a half-applied edit does not look finished, and is written again") {
  Simulated sim;
  auto web = workload_of("web", {tcp_check("up")});
  sim.establish(web);
  sim.fake.inject({.kind = Fault::Kind::half_apply});
  web.services[0].checks[0].interval = 2s;
  must(sim.engine.set(web));
  sim.run();
  CHECK(marks::is_unconfirmed(sim.fake.services().at(0)));
  sim.run(5min);
  CHECK_FALSE(marks::is_unconfirmed(sim.fake.services().at(0)));
  CHECK(sim.engine.synced("web").has_value());
}

TEST_CASE("a service that is accepted and never listed is not written in a loop") {
  Simulated sim;
  sim.fake.inject(always({.status = 200, .operations = {Operation::register_service}}));
  must(sim.engine.set(workload_of("web")));
  for (int i = 0; i < 3000; ++i) sim.pass();
  CHECK(sim.writes() < 20);
  CHECK(sim.events.of(Event::Kind::contested).at(0).message ==
        containing(R"(service "web" { policy = "write" })"));
}

TEST_CASE("a missing rule for the watches is reported once") {
  Simulated sim;
  for (int i = 0; i < 5; ++i) sim.engine.set_watching(fail(Error::Kind::not_found, "needs node:read"));
  sim.record_events();
  CHECK(sim.events.count(Event::Kind::watch_failed) == 1);
  sim.engine.set_watching({});
  sim.record_events();
  CHECK(sim.events.count(Event::Kind::watch_recovered) == 1);
}

TEST_CASE("the advice on a denial follows the text of the reply") {
  const struct {
    const char* reply;
    const char* advice;
    bool names_service_rule;
  } rows[] = {
      {"Endpoint is blocked by agent configuration", "block_endpoints", false},
      {"token with AccessorID 'a' lacks permission 'mesh:write'", R"(mesh = "write")", false},
      {"token with AccessorID 'primary-dc-down' lacks permission 'service:write'", "servers", false},
      {"token with AccessorID 'a' lacks permission 'service:write'", "needs the ACL rule", true},
      {"Permission denied", "servers", true},
      {"ACL not found", "does not know the token", false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.reply);
    const auto message = explain_write("register", {.name = "web"}, {Error::Kind::denied, row.reply}).message;
    CHECK(message == containing(row.advice));
    CHECK((message == containing(R"(service "web" {)")) == row.names_service_rule);
  }
}

}  // namespace
}  // namespace consul_sync::testing
