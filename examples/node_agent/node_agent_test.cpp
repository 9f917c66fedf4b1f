// These tests need no Consul, process, socket or thread, and never wait: the fake agent runs in this process,
// and the test moves its clock.

#include "node_agent.h"

#include <consul_sync/mocks/fake_agent.h>
#include <consul_sync/reconciler.h>
#include <doctest/doctest.h>

namespace {

using namespace std::chrono_literals;
using consul_sync::Event;
using consul_sync::Health;
using consul_sync::mocks::FakeAgent;

/// One process, which ends at any signal.
struct OneProcess final : example::Processes {
  bool is_running(const example::Task& /*task*/) override { return runs; }
  void start(const example::Task& /*task*/) override {
    runs = true;
    ++starts;
  }
  void signal(const example::Task& /*task*/, int /*number*/) override { runs = false; }

  bool runs{};
  int starts{};
};

consul_sync::jobspec::Placement web_placement() {
  const consul_sync::Check alive{
      .name = "alive", .probe = consul_sync::TtlProbe{30s}, .restart = {.limit = 2, .grace = 1min}};
  return {.workload = {.id = "a",
                       .services = {{.name = "web", .port = 8080, .checks = {alive}, .task = "server"}}},
          .tasks = {{.name = "server", .shutdown_delay = 5s}}};
}

/// One run of the node agent.
struct Node {
  Node(const FakeAgent& fake, OneProcess& process)
      : consul(fake), agent(reconciler, process, web_placement()) {
    REQUIRE(reconciler.set(web_placement().workload));
    reconciler.restored();
    pass_time(1s);
  }

  void pass_time(std::chrono::seconds span) {
    const auto connection = consul.connect();
    for (auto passed = 0s; passed < span; ++passed) {
      agent.advance(consul.clock().now());
      reconciler.run_due(*connection, consul.clock().now());
      consul.clock().advance(1s);
    }
  }

  void beat() { REQUIRE(reconciler.update_ttl("a", "alive", Health::passing, "")); }

  const FakeAgent& consul;
  consul_sync::Reconciler reconciler{{.owner = "node", .on_event = [this](const Event& event) {
                                        agent.handle(event, consul.clock().now());
                                      }}};
  example::NodeAgent agent;
};

TEST_CASE("a task gets traffic while it sends heartbeats, and is restarted when they stop") {
  const FakeAgent consul;
  OneProcess process;
  Node node{consul, process};
  for (int i = 0; i < 10; ++i) {
    node.beat();
    node.pass_time(20s);
    CHECK(consul.checks().at(0).health == Health::passing);
  }
  CHECK(process.starts == 1);
  node.pass_time(80s);
  CHECK(consul.checks().at(0).health == Health::critical);
  CHECK(process.starts == 2);
}

TEST_CASE("after a crash, the task and its health are left alone, and it is drained before it is stopped") {
  const FakeAgent consul;
  OneProcess process;
  {
    Node first{consul, process};
    first.beat();
    first.pass_time(1s);
  }
  Node second{consul, process};
  CHECK(process.starts == 1);
  CHECK(consul.checks().at(0).health == Health::passing);

  second.agent.stop(consul.clock().now());
  second.pass_time(4s);
  CHECK(consul.services().empty());
  CHECK(process.runs);
  second.pass_time(4s);
  CHECK_FALSE(process.runs);
}

}  // namespace
