// What the library does when the program around it misbehaves.

#include <atomic>
#include <future>
#include <stdexcept>

#include "engine/simulated.h"
#include "runtime/dispatcher.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// Passes calls on to another agent, but throws while `broken` is set. It gives no further connection.
class ThrowingAgent final : public Agent {
 public:
  ThrowingAgent(std::unique_ptr<Agent> real, const std::atomic<bool>& broken)
      : real_(std::move(real)), broken_(broken) {}

  Result<std::vector<Service>> services(const Secret& token) override { return real().services(token); }
  Result<std::vector<CheckState>> checks(const Secret& token) override { return real().checks(token); }
  Result<> register_service(const Service& service) override { return real().register_service(service); }
  Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) override {
    return real().register_check(service, check, token);
  }
  Result<> deregister_service(const ServiceId& id, const Secret& token) override {
    return real().deregister_service(id, token);
  }
  Result<> deregister_check(const CheckId& id, const Secret& token) override {
    return real().deregister_check(id, token);
  }
  Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                      const Secret& token) override {
    return real().update_ttl(id, health, output, token);
  }
  Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                           const Secret& token) override {
    return real().set_maintenance(id, reason, token);
  }
  Result<NodeName> node_name() override { return real().node_name(); }
  Result<CatalogNode> catalog(const NodeName& node) override { return real().catalog(node); }
  Result<std::uint64_t> watch(const Watch& watch) override { return real().watch(watch); }
  Result<bool> reload_credentials() override { return real().reload_credentials(); }
  [[nodiscard]] std::unique_ptr<Agent> another_connection() const override {
    throw std::logic_error{"only one"};
  }
  void cancel() override { real().cancel(); }

 private:
  Agent& real() {
    if (broken_) throw std::runtime_error{"out of order"};
    return *real_;
  }

  std::unique_ptr<Agent> real_;
  const std::atomic<bool>& broken_;
};

TEST_CASE("an Agent that throws gives a reconciler an error, and work goes on once it stops") {
  Simulated sim;
  std::atomic<bool> broken{};
  sim.connection = std::make_unique<ThrowingAgent>(sim.fake.connect(), broken);
  sim.establish(workload_of("first"));
  broken = true;
  must(sim.engine.set(workload_of("web")));
  sim.run(1s);
  CHECK(sim.events.of(Event::Kind::failed).at(0).message == containing("threw an exception: out of order"));
  CHECK(sim.engine.agent_error().has_value());
  broken = false;
  sim.run(10s);
  CHECK(sim.names() == "first web");
}

TEST_CASE("an Agent that throws does not end a syncer's process") {
  const mocks::FakeAgent fake;
  std::atomic<bool> broken{true};
  EventRecord events;
  Syncer syncer{std::make_unique<ThrowingAgent>(fake.connect(), broken),
                {.owner = "me", .on_event = events.sink()}};
  REQUIRE(eventually([&] { return events.count(Event::Kind::agent_failed) > 0; }));
  CHECK(events.of(Event::Kind::watch_failed).at(0).message == containing("only one"));
  broken = false;
  set_and_wait(syncer, workload_of("web"));
  broken = true;
}

TEST_CASE("a callback that throws is told so, and the reconciler goes on") {
  const mocks::FakeAgent fake;
  std::vector<std::string> messages;
  Reconciler reconciler{{.owner = "me", .on_event = [&](const Event& event) {
                           messages.push_back(event.message);
                           throw std::runtime_error{"oops"};
                         }}};
  for (const auto* name : {"a", "b"}) must(reconciler.set(workload_of(name)));
  reconciler.run_due(*fake.connect(), fake.clock().now());
  CHECK(fake.services().size() == 2);
  CHECK(messages.at(1) == "the event callback threw an exception: oops");
}

TEST_CASE("events for a stuck callback are bounded and counted, and a restart request still gets through") {
  std::promise<void> stuck;
  std::promise<void> released;
  EventRecord events;
  const SyncOptions options{.on_event = [&](const Event& event) {
    events.sink()(event);
    if (event.kind != Event::Kind::removed) return;
    stuck.set_value();
    released.get_future().wait();
  }};
  Dispatcher dispatcher{options, 10};
  dispatcher.post({.kind = Event::Kind::removed});
  stuck.get_future().wait();
  for (int i = 0; i < 100; ++i) dispatcher.post({.kind = Event::Kind::registered});
  dispatcher.post({.kind = Event::Kind::restart_requested});
  released.set_value();
  REQUIRE(eventually([&] { return events.count(Event::Kind::failed) == 1; }));
  CHECK(events.of(Event::Kind::failed)[0].message == containing("dropped 90 events"));
  CHECK(events.count(Event::Kind::registered) == 10);
  CHECK(events.count(Event::Kind::restart_requested) == 1);
}

TEST_CASE("a workload with no ID is refused, and has no other effect") {
  Simulated sim;
  must(sim.backdoor->register_service({.name = "old", .meta = {{"sync-owner", "me"}}}));
  CHECK(error_of(sim.engine.set({})) == containing("needs an ID"));
  sim.engine.restored();
  sim.run();
  CHECK(sim.names().empty());
}

TEST_CASE("a lease is renewed only while the program says that it is alive") {
  bool alive = true;
  Simulated sim{{.lease = 15s, .is_alive = [&] { return alive; }}};
  sim.establish(workload_of("web"));
  alive = false;
  sim.run(20s);
  CHECK(sim.health("consul-sync lease") == Health::critical);
  CHECK(sim.events.count(Event::Kind::failed) == 1);
  alive = true;
  sim.run(1s);
  CHECK(sim.health("consul-sync lease") == Health::passing);
}

/// Two tasks, each of which has a service with a check named `up`.
Workload two_tasks() {
  auto up = ttl_check("up");
  up.restart = {.limit = 1, .grace = 1min};
  return {.id = "a",
          .services = {{.name = "web", .checks = {up}, .task = "front"},
                       {.name = "admin", .checks = {up}, .task = "back"}}};
}

Health health_of_task(const Simulated& sim, const std::string& task) {
  const auto statuses = sim.engine.status();
  const auto id = std::ranges::find(statuses, task, &ServiceStatus::task)->id;
  auto worst = Health::passing;
  for (const auto& check : sim.fake.checks()) {
    if (check.service == id) worst = std::max(worst, check.health);
  }
  return worst;
}

TEST_CASE("a report goes to one check, and a name that fits several is refused") {
  Simulated sim;
  sim.establish(two_tasks());
  CHECK(error_of(sim.engine.update_ttl("a", "up", Health::passing, "")) == containing("2 TTL checks named"));
  must(sim.engine.update_ttl("a", "admin/up", Health::passing, ""));
  sim.run(1s);
  CHECK(health_of_task(sim, "front") == Health::critical);
  CHECK(health_of_task(sim, "back") == Health::passing);
  CHECK(sim.events.of(Event::Kind::health_changed).at(0).task == "back");
}

TEST_CASE("a restarted task starts critical, with a new grace period") {
  Simulated sim;
  sim.establish(two_tasks());
  for (const auto* check : {"web/up", "admin/up"})
    must(sim.engine.update_ttl("a", check, Health::passing, ""));
  sim.run(5min);
  must(sim.engine.update_ttl("a", "web/up", Health::passing, "the old task's last report"));

  SUBCASE("the other task keeps its health") {
    must(sim.engine.restarted("a", "front"));
    sim.run(50s);
    CHECK(health_of_task(sim, "front") == Health::critical);
    CHECK(health_of_task(sim, "back") == Health::passing);
    CHECK(sim.events.count(Event::Kind::restart_requested) == 0);
    sim.run(20s);
    CHECK(sim.events.of(Event::Kind::restart_requested).at(0).task == "front");
  }
  SUBCASE("remove_now and set restart every task, and a report that follows them counts") {
    sim.engine.remove_now("a");
    must(sim.engine.set(two_tasks()));
    must(sim.engine.update_ttl("a", "admin/up", Health::warning, ""));
    sim.run(50s);
    CHECK(health_of_task(sim, "front") == Health::critical);
    CHECK(health_of_task(sim, "back") == Health::warning);
    CHECK(sim.events.count(Event::Kind::restart_requested) == 0);
  }
  SUBCASE("maintenance mode stays") {
    must(sim.backdoor->set_maintenance(only_id(sim.engine, "a"), "disk swap", {}));
    must(sim.engine.restarted("a", ""));
    sim.run(1s);
    CHECK(sim.health("Service Maintenance Mode").has_value());
    CHECK(sim.health("up") == Health::critical);
  }
}

TEST_CASE("a workload that was never set is neither synced nor drained") {
  Simulated sim;
  sim.establish(workload_of("web"));
  sim.engine.remove("earlier");
  CHECK(sim.engine.synced("earlier").error().kind == Error::Kind::not_found);
  CHECK(sim.engine.begin_drain("earlier").error().kind == Error::Kind::not_found);
  CHECK(sim.engine.restarted("earlier", "").error().kind == Error::Kind::not_found);

  sim.fake.stop();
  must(sim.engine.begin_drain("web"));
  sim.run(5s);
  CHECK(sim.events.count(Event::Kind::drained) == 0);
  sim.fake.restart(mocks::FakeAgent::Data::wiped);
  sim.run(5s);
  CHECK(sim.events.count(Event::Kind::drained) == 1);
  must(sim.engine.synced("web"));
}

TEST_CASE("a workload stays promoted when it is set again") {
  Simulated sim;
  const Workload canary{"web", {{.name = "web", .tags = {"live"}, .canary = Canary{{"canary"}}}}, true};
  sim.establish(canary);
  must(sim.engine.promote("web"));
  sim.establish(canary);
  CHECK(sim.fake.services().at(0).tags == Tags{"live"});
}

TEST_CASE("an agent's engine refuses an external service") {
  Simulated sim;
  CHECK(error_of(sim.engine.set({"db", {{.name = "db", .node = ExternalNode{"n", "192.0.2.1"}}}})) ==
        containing("belongs in the catalog"));
}

TEST_CASE("a program that forgets restored is told, once, of the services that stay") {
  Simulated sim;
  must(sim.backdoor->register_service({.name = "old", .meta = {{"sync-owner", "me"}}}));
  sim.establish(workload_of("web"));
  sim.run(10min);
  REQUIRE(sim.events.count(Event::Kind::warning) == 1);
  CHECK(sim.events.of(Event::Kind::warning)[0].message == containing(R"(nothing declares "old")"));
}

}  // namespace
}  // namespace consul_sync::testing
