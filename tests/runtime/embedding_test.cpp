// What a syncer does inside a program that has its own loop, signals and children.

#include <csignal>
#include <future>
#include <memory>
#include <stdexcept>

#include <poll.h>
#include <sys/wait.h>

#include "base/process.h"
#include "consul_sync/mocks/fake_agent.h"
#include "consul_sync/names.h"
#include "runtime/syncing.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a null agent is refused") {
  CHECK_THROWS_AS(Syncer(std::unique_ptr<Agent>{}, {.owner = "me"}), std::invalid_argument);
}

TEST_CASE("a callback has the signal mask of the thread that made the syncer, and may destroy the syncer") {
  const mocks::FakeAgent fake;
  std::promise<void> may_destroy;
  // The callback's thread outlives the syncer, so it shares the promise.
  const auto blocks_sigterm = std::make_shared<std::promise<bool>>();
  std::unique_ptr<Syncer> syncer;
  const auto on_event = [&, blocks_sigterm](const Event& /*event*/) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    may_destroy.get_future().wait();
    syncer.reset();
    blocks_sigterm->set_value(sigismember(&mask, SIGTERM) == 1);
  };
  syncer = std::make_unique<Syncer>(fake.connect(), SyncOptions{.owner = "me", .on_event = on_event});
  must(syncer->set(workload_of("web")));
  must(syncer->set(workload_of("db")));
  may_destroy.set_value();
  CHECK_FALSE(blocks_sigterm->get_future().get());
}

TEST_CASE("the descriptor is readable while events wait") {
  const mocks::FakeAgent fake;
  Syncer syncer{fake.connect(), {.owner = "me", .watch = false, .queue_events = true}};
  const auto is_readable = [&] {
    pollfd entry{.fd = syncer.event_descriptor(), .events = POLLIN};
    return poll(&entry, 1, 0) == 1;
  };
  CHECK_FALSE(is_readable());
  set_and_wait(syncer, workload_of("web"));
  must(syncer.begin_drain("web"));
  must(syncer.wait_synced("web", patience));
  CHECK(is_readable());
  std::string kinds;
  for (const auto& event : syncer.take_events()) kinds.append(name_of(event.kind)).append(" ");
  CHECK(kinds == "registered removed drained ");
  CHECK(syncer.prometheus_text() == containing(R"(consul_sync_events_total{kind="removed"} 1)"));
  CHECK_FALSE(is_readable());
}

REAL_CONSUL_TEST("a syncer runs scripts with their environment, and leaves the program's children alone") {
  const RealConsul consul;
  const auto agent = connect(consul.config());
  const pid_t own_child = must(spawn({{"sh", "-c", "exit 7"}}));
  Syncer syncer{connect(consul.config()), {.owner = "me", .run_scripts = true}};
  const Check script{
      .name = "script", .probe = LocalScriptProbe{{"sh", "-c", "exit $STATUS"}}, .interval = 1h};
  must(syncer.set(workload_of("web", {script}), {{"STATUS", "1"}}));
  CHECK(eventually([&] { return health_on(*agent, "script") == Health::warning; }));

  // The next probe would be an hour away.
  must(syncer.restarted("web", ""));
  must(syncer.wait_synced("web", patience));
  CHECK(eventually([&] { return health_on(*agent, "script") == Health::warning; }));

  int status = 0;
  REQUIRE(waitpid(own_child, &status, 0) == own_child);
  CHECK(WEXITSTATUS(status) == 7);
}

REAL_CONSUL_TEST("a task that is started again has none of the old one's health") {
  const RealConsul consul;
  const auto agent = connect(consul.config());
  Syncer syncer{connect(consul.config()), {.owner = "me"}};
  const auto web = workload_of("web", {ttl_check("up")});
  set_and_wait(syncer, web);
  for (int round = 0; round < 4; ++round) {
    must(syncer.update_ttl("web", "up", Health::passing, ""));
    REQUIRE(eventually([&] { return health_on(*agent, "up") == Health::passing; }));
    round % 2 == 0 ? syncer.remove_now("web") : must(syncer.restarted("web", ""));
    set_and_wait(syncer, web);
    CHECK(health_on(*agent, "up") == Health::critical);
    CHECK(must(agent->checks({})).size() == 1);
  }
}

REAL_CONSUL_TEST("a syncer runs no script unless that is enabled") {
  const RealConsul consul;
  const auto agent = connect(consul.config());
  const auto with_script = [](const std::string& name) {
    return workload_of(name, {{.name = name, .probe = LocalScriptProbe{{"true"}}, .interval = 1h}});
  };
  Syncer by_default{connect(consul.config()), {.owner = "default"}};
  Syncer enabled{connect(consul.config()), {.owner = "enabled", .run_scripts = true}};
  set_and_wait(by_default, with_script("ignored"));
  // A script starts at once, so the first would have passed before the second.
  set_and_wait(enabled, with_script("run"));
  REQUIRE(eventually([&] { return health_on(*agent, "run") == Health::passing; }));
  CHECK(health_on(*agent, "ignored") == Health::critical);
}

}  // namespace
}  // namespace consul_sync::testing
