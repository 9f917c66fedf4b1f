#include <functional>
#include <map>

#include "engine/engine.h"
#include "engine/simulated.h"
#include "target/agent/agent_target.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// An engine whose work reaches the fake agent at once, and whose replies take as long as `reply_time` says.
struct SlowReplies {
  explicit SlowReplies(Duration lease = {}) : engine({.owner = "me", .lease = lease, .seed = 1}) {}

  void run(Duration span) {
    auto& clock = fake.clock();
    for (const auto end = clock.now() + span;;) {
      while (!replies.empty() && replies.begin()->first <= clock.now()) {
        auto reply = replies.extract(replies.begin());
        engine.complete(reply.mapped().first, std::move(reply.mapped().second), clock.now());
      }
      if (auto work = engine.next_work(clock.now())) {
        auto result = std::move(perform(target, {&*work, 1}).front());
        const auto arrives_at = clock.now() + reply_time(*work);
        replies.emplace(arrives_at, std::pair{std::move(*work), std::move(result)});
        most_in_flight = std::max(most_in_flight, replies.size());
        continue;
      }
      for (const auto& event : engine.take_events()) events.sink()(event);
      if (clock.now() >= end) return;
      REQUIRE(engine.next_due() > clock.now());
      clock.advance(std::min({engine.next_due(), end, replies.empty() ? end : replies.begin()->first}) -
                    clock.now());
      // The clock stops just before each renewal, so a lapse is seen here.
      lease_lapsed |= std::ranges::count(fake.checks(), Health::critical, &CheckState::health) > 0;
    }
  }

  /// Makes the writes of the service with this name slow.
  void delay_writes_of(const std::string& name, Duration delay) {
    reply_time = [=](const Work& work) {
      const auto* write = std::get_if<work::Write>(&work.request);
      return write != nullptr && service_of(write->action).name == name ? delay : Duration{1ms};
    };
  }

  void declare(int count) {
    for (int i = 0; i < count; ++i) must(engine.set(workload_of("s" + std::to_string(i))));
  }

  void set_tag(const std::string& name, const std::string& tag) {
    must(engine.set({name, {{.name = name, .tags = {tag}, .id = name}}}));
  }

  mocks::FakeAgent fake;
  std::unique_ptr<Agent> connection = fake.connect();
  AgentTarget target{*connection};
  Engine engine;
  std::function<Duration(const Work&)> reply_time = [](const Work&) { return 1ms; };
  std::multimap<TimePoint, std::pair<Work, WorkResult>> replies;
  EventRecord events;
  std::size_t most_in_flight{};
  bool lease_lapsed{};
};

TEST_CASE("a healthy agent gets one request at a time") {
  SlowReplies sim{15s};
  sim.declare(100);
  sim.run(1min);
  CHECK(sim.fake.services().size() == 100);
  CHECK(sim.most_in_flight == 1);
}

TEST_CASE("a slow write lets no lease lapse, not even its own service's") {
  SlowReplies sim{3s};
  sim.set_tag("slow", "first");
  sim.set_tag("web", "first");
  sim.run(1s);
  sim.delay_writes_of("slow", 9s);
  sim.set_tag("slow", "second");
  sim.run(20s);
  CHECK_FALSE(sim.lease_lapsed);
  CHECK(sim.events.count(Event::Kind::failed) == 0);
}

TEST_CASE("a lease is renewed while the registration that created it is unanswered") {
  SlowReplies sim{3s};
  sim.delay_writes_of("slow", 9s);
  sim.set_tag("slow", "first");
  sim.run(20s);
  CHECK_FALSE(sim.lease_lapsed);
  CHECK(sim.events.count(Event::Kind::failed) == 0);
}

TEST_CASE("the lease lapses if a role's probe fails while its grant is unanswered") {
  for (const bool still_succeeds : {true, false}) {
    CAPTURE(still_succeeds);
    SlowReplies sim{3s};
    const Role primary{
        .name = "primary", .tags = {"primary"}, .probe = HttpProbe{"http://db/"}, .successes = 1};
    must(sim.engine.set({"db", {{.name = "db", .id = "db", .roles = {primary}}}}));
    sim.run(100ms);
    sim.delay_writes_of("db", 9s);
    for (int second = 0; second < 8; ++second) {
      must(sim.engine.update_role("db", "db", "primary", second == 0 || still_succeeds, ""));
      sim.run(1s);
    }
    CHECK(sim.lease_lapsed != still_succeeds);
  }
}

TEST_CASE("a slow write holds up no other service, and its own service's next write waits for it") {
  SlowReplies sim;
  sim.delay_writes_of("slow", 9s);
  sim.set_tag("slow", "first");
  sim.run(10ms);
  sim.set_tag("slow", "second");
  sim.set_tag("web", "first");
  sim.run(300ms);
  CHECK(sim.engine.synced("web").has_value());
  CHECK(sim.fake.services().at(0).tags == Tags{"first"});
  sim.run(20s);
  CHECK(sim.engine.synced("slow").has_value());
  CHECK(sim.fake.services().at(0).tags == Tags{"second"});
}

TEST_CASE("a list that overlaps a write is not taken for drift") {
  SlowReplies sim;
  sim.set_tag("slow", "first");
  sim.run(1s);
  sim.delay_writes_of("slow", 5s);
  sim.engine.remove("slow");
  sim.run(1s);
  sim.engine.resync();
  sim.run(1min);
  CHECK(std::ranges::count(sim.fake.requests(), Operation::register_service,
                           &mocks::LoggedRequest::operation) == 1);
  CHECK(sim.engine.status().empty());
}

TEST_CASE("with slow replies, leases are renewed side by side, and one that cannot be kept up is reported") {
  const struct {
    int services;
    bool lapses;
  } rows[] = {{8, false}, {100, true}};
  for (const auto& row : rows) {
    CAPTURE(row.services);
    SlowReplies sim{15s};
    sim.declare(row.services);
    sim.run(1s);
    sim.reply_time = [](const Work&) { return 2s; };
    sim.run(1min);
    CHECK(sim.lease_lapsed == row.lapses);
    CHECK(sim.most_in_flight <= InFlight::most_reports + 1);
    const auto warnings = sim.events.of(Event::Kind::failed);
    REQUIRE(warnings.empty() != row.lapses);
    if (!row.lapses) continue;
    CHECK(warnings.size() <= 4);
    CHECK(warnings[0].message == containing("would do"));
    CHECK(warnings[0].remedy == Remedy::longer_lease);
  }
}

TEST_CASE("a renewal whose reply is lost does not delay the next one") {
  SlowReplies sim{3s};
  sim.declare(1);
  sim.run(500ms);
  sim.reply_time = [first = true](const Work&) mutable {
    return std::exchange(first, false) ? 10s : Duration{1ms};
  };
  sim.run(20s);
  CHECK_FALSE(sim.lease_lapsed);
}

}  // namespace
}  // namespace consul_sync::testing
