#include <future>
#include <random>

#include "runtime/syncing.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

http::Reply never_answer(const http::Request& request) {
  http::pause(24h, request.stopping);
  return {};
}

// Each request here would take a day, so the test ends only if nothing waits for one.
TEST_CASE("no call waits on an agent that hangs, and nor does stopping") {
  const StubServer hanging{never_answer};
  Syncer syncer{connect({.address = hanging.address(), .timeout = 24h}), {.owner = "me"}};
  REQUIRE(eventually([&] { return hanging.requests().size() == 2; }));
  must(syncer.set(workload_of("web", {ttl_check("up")})));
  must(syncer.update_ttl("web", "up", Health::passing, ""));
  CHECK(syncer.status("web").at(0).state == SyncState::pending);
  CHECK(error_of(syncer.wait_synced("web", 1ms)) == containing("is not synced yet"));
  CHECK(error_of(syncer.drain("web", 1ms)) == containing("is not removed yet"));
}

TEST_CASE("waiting for a refused workload ends at once, with the reason") {
  const StubServer hanging{never_answer};
  Syncer syncer{connect({.address = hanging.address()}), {.owner = "me"}};
  syncer.set({"web", {{.name = "web", .port = 70000}}});
  CHECK(error_of(syncer.wait_synced("web", Duration::max())) == containing("70000"));
}

REAL_CONSUL_TEST("a callback may wait on the syncer that calls it") {
  const RealConsul consul;
  std::promise<Result<>> drained;
  Syncer syncer{connect(consul.config()), {.owner = "me", .on_event = [&](const Event& event) {
                                             if (event.kind == Event::Kind::registered)
                                               drained.set_value(syncer.drain(event.workload, patience));
                                           }}};
  must(syncer.set(workload_of("web")));
  must(drained.get_future().get());
  CHECK(names_on(*connect(consul.config())).empty());
}

REAL_CONSUL_TEST("several threads may call one syncer, and the agent ends as they left it") {
  const RealConsul consul;
  EventRecord events;
  Syncer syncer{connect(consul.config()), {.owner = "me", .lease = 30s, .on_event = events.sink()}};
  syncer.restored();
  const auto churn = [&](int thread) {
    std::mt19937 random{static_cast<unsigned>(thread)};
    auto own = workload_of("own" + std::to_string(thread), {ttl_check("up")});
    for (int i = 0; i < 60; ++i) {
      own.services[0].tags = {std::to_string(i)};
      auto workload = random() % 2 == 0 ? own : workload_of("shared", {ttl_check("up")});
      syncer.set(workload);
      syncer.update_ttl(workload.id, "up", Health::passing, "fine");
      if (random() % 4 == 0) syncer.enable_maintenance(workload.id, "test");
      if (random() % 4 == 0) syncer.resync();
      if (random() % 3 == 0) syncer.remove(workload.id);
      static_cast<void>(syncer.status());
      static_cast<void>(syncer.wait_synced(workload.id, 5ms));
    }
    syncer.set(own);
    return syncer.wait_synced(own.id, patience);
  };
  std::vector<std::future<Result<>>> threads(4);
  for (int i = 0; i < 4; ++i) threads[i] = std::async(std::launch::async, churn, i);
  for (auto& thread : threads) must(thread.get());
  syncer.remove("shared");
  must(syncer.wait_synced("shared", patience));

  const auto agent = connect(consul.config());
  CHECK(names_on(*agent) == "own0 own1 own2 own3");
  for (const auto& service : must(agent->services({}))) CHECK(service.tags == Tags{"59"});
  for (const auto& failure : events.of(Event::Kind::failed)) FAIL_CHECK(failure.message);
}

REAL_CONSUL_TEST("a write that hangs holds up neither a lease nor another service") {
  const RealConsul consul;
  RecordingProxy proxy{consul.address()};
  proxy.handle_with([forward = proxy.forward](const http::Request& request) {
    return request.body == containing("hanging") ? never_answer(request) : forward(request);
  });
  Syncer syncer{connect({.address = proxy.address(), .timeout = 24h}),
                {.owner = "me", .lease = 1s, .watch = false}};
  must(syncer.set(workload_of("hanging")));
  REQUIRE(eventually([&] { return proxy.writes() == 1; }));
  set_and_wait(syncer, workload_of("web"));
  CHECK(eventually([&] { return proxy.writes() >= 2 + 3; }));
  CHECK(syncer.status("hanging").at(0).state == SyncState::pending);
}

REAL_CONSUL_TEST("a watch whose blocking queries are always cut off is reported once, and then recovers") {
  const RealConsul consul;
  RecordingProxy proxy{consul.address()};
  proxy.handle_with([forward = proxy.forward](const http::Request& request) -> http::Reply {
    const bool blocks = request.target == containing("/v1/catalog/node-services") &&
                        !(request.target == containing("index=0&"));
    if (!blocks) return forward(request);
    http::pause(1500ms, request.stopping);
    return {.status = 504};
  });
  EventRecord events;
  Syncer syncer{connect({.address = proxy.address()}), {.owner = "me", .on_event = events.sink()}};
  REQUIRE(eventually([&] { return events.count(Event::Kind::watch_failed) == 1; }));
  CHECK(events.count(Event::Kind::watch_recovered) == 0);

  proxy.handle_with(proxy.forward);
  // Only an answered blocking query counts as recovery, and a change answers it.
  int edits = 0;
  CHECK(eventually([&] {
    set_and_wait(syncer, {"web", {{.name = "web", .tags = {std::to_string(++edits)}}}});
    return events.count(Event::Kind::watch_recovered) == 1;
  }));
}

}  // namespace
}  // namespace consul_sync::testing
