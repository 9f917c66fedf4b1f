#include "engine/simulated.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

Workload many(int count) {
  Workload workload{.id = "many"};
  for (int i = 0; i < count; ++i)
    workload.services.push_back({.name = "s" + std::to_string(i), .checks = {ttl_check("up")}});
  return workload;
}

TEST_CASE("new services cost two reads and a write each, and an edit costs one write") {
  Simulated sim;
  auto workload = many(50);
  must(sim.engine.set(workload));
  sim.run();
  CHECK(sim.fake.requests().size() == 52);

  sim.fake.clear_requests();
  for (auto& service : workload.services) {
    service.tags = {"edited"};
    must(sim.engine.set(workload));
    sim.run();
  }
  CHECK(sim.fake.requests().size() == 50);
  CHECK(sim.writes() == 50);
}

TEST_CASE("changes made before the agent hears of them are merged") {
  Simulated sim;
  sim.establish(workload_of("web"));
  must(sim.engine.set(workload_of("brief")));
  sim.engine.remove("brief");
  sim.engine.remove("web");
  must(sim.engine.set(workload_of("web")));
  sim.run();
  CHECK(sim.fake.requests().empty());
}

TEST_CASE("a quiet reconciler writes nothing, and lists less often while it is watching") {
  Simulated sim;
  sim.establish(many(3));
  sim.run(10min);
  CHECK(sim.passes() == doctest::Approx(21).epsilon(0.06));
  sim.engine.set_watching({});
  sim.fake.clear_requests();
  sim.run(20min);
  CHECK(sim.passes() == doctest::Approx(10.5).epsilon(0.06));
  CHECK(sim.writes() == 0);
}

TEST_CASE("the first hint starts a pass at once, and a storm of them is merged") {
  Simulated sim;
  sim.establish(many(3));
  sim.engine.resync();
  sim.run();
  CHECK(sim.passes() == 1);
  for (int i = 0; i < 1000; ++i) {
    sim.engine.resync();
    sim.run(1ms);
  }
  CHECK(sim.passes() == 11);
}

TEST_CASE("a chosen ID is checked against a fresh list before it is taken or removed") {
  Simulated sim;
  sim.establish({"ours", {{.name = "ours", .id = "ours"}}});
  must(sim.backdoor->register_service({.name = "theirs", .id = "wanted"}));
  must(sim.engine.set({"web", {{.name = "web", .id = "wanted"}}}));
  sim.run();
  CHECK(sim.engine.status("web").at(0).error->kind == Error::Kind::conflict);

  must(sim.backdoor->register_service({.name = "taken-over", .id = "ours"}));
  sim.engine.remove("ours");
  sim.run();
  CHECK(sim.writes() == 0);

  must(sim.backdoor->deregister_service("wanted", {}));
  sim.pass();
  CHECK(sim.names() == "taken-over web");
}

TEST_CASE("an edit made while its service is being written is not lost") {
  Simulated sim;
  auto web = workload_of("web");
  sim.establish(web);
  web.services[0].tags = {"first"};
  must(sim.engine.set(web));
  const auto request = sim.engine.next_work(sim.fake.clock().now());
  web.services[0].tags = {"second"};
  must(sim.engine.set(web));
  CHECK_FALSE(sim.engine.next_work(sim.fake.clock().now()).has_value());
  sim.finish(request.value());
  CHECK_FALSE(sim.engine.synced("web").has_value());
  sim.run();
  CHECK(sim.fake.services().at(0).tags == Tags{"second"});
}

TEST_CASE("a new token has every service written again, once") {
  Simulated sim;
  sim.establish(many(3));
  sim.engine.token_changed();
  sim.run(5min);
  CHECK(sim.writes() == 3);
}

TEST_CASE("a new token brings back no service whose removal has reached the catalog") {
  const Secret token{"root"};
  Simulated sim{{}, {.management_token = token}};
  sim.connection = sim.fake.connect(token);
  sim.establish(many(3));
  sim.engine.remove("many");
  sim.run(1min);
  sim.engine.token_changed();
  sim.run(5min);
  CHECK(sim.writes() == 3);
}

TEST_CASE("with a token, a new process registers each service once, since the old token may be deleted") {
  const Secret token{"root"};
  Simulated sim{{}, {.management_token = token}};
  sim.connection = sim.fake.connect(token);
  sim.establish(many(3));
  Reconciler restarted{{.owner = "me"}};
  must(restarted.set(many(3)));
  restarted.run_due(*sim.connection, sim.fake.clock().now());
  CHECK(sim.writes() == 3);

  // The process now knows the token, so each removal is one request.
  restarted.remove("many");
  restarted.run_due(*sim.connection, sim.fake.clock().now());
  CHECK(sim.writes() == 6);
}

TEST_CASE(
    "a rotated secret in a check is one request, and any other edit of the check goes through a draft") {
  const auto sending = [](const std::string& secret, Duration interval) {
    const HttpProbe probe{.url = "http://localhost/", .headers = {{"Authorization", {secret}}}};
    return Workload{"w", {{.name = "web", .checks = {{.probe = probe, .interval = interval}}}}};
  };
  Simulated scene;
  scene.establish(sending("old", 10s));
  must(scene.engine.set(sending("new", 10s)));
  scene.run();
  CHECK(scene.writes() == 1);
  must(scene.engine.set(sending("new", 20s)));
  must(scene.engine.set(sending("newer", 20s)));
  scene.run();
  CHECK(scene.writes() == 3);
}

TEST_CASE("beyond 1,000 services a watch leads to a list later, and a resync does not") {
  Jitter jitter{1};
  const auto wait_among = [&](int count, ListSchedule::Urgency urgency) {
    Observed listed;
    for (int i = 0; i < count; ++i) listed.put(Service{.name = std::to_string(i), .id = std::to_string(i)});
    ListSchedule lists{{}, jitter};
    lists.finish({}, listed);
    lists.request(urgency);
    return lists.requested_due(TimePoint::max()) - TimePoint{};
  };
  CHECK(wait_among(1000, ListSchedule::Urgency::within_budget) == 200ms);
  CHECK(wait_among(3000, ListSchedule::Urgency::within_budget) == 4600ms);
  CHECK(wait_among(3000, ListSchedule::Urgency::soon) == 600ms);
  CHECK(wait_among(16000, ListSchedule::Urgency::within_budget) == 30s);
}

}  // namespace
}  // namespace consul_sync::testing
