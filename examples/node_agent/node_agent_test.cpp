// These tests need no Consul, socket or thread, and never wait: the fake agent runs in this process, and the
// test moves its clock.

#include "node_agent.h"

#include <consul_sync/mocks/fake_agent.h>
#include <consul_sync/reconciler.h>
#include <doctest/doctest.h>

namespace {

using namespace std::chrono_literals;
using consul_sync::Event;
using consul_sync::Health;
using consul_sync::mocks::FakeAgent;

/// One run of the node agent.
struct Node {
  explicit Node(const FakeAgent& fake) : consul(fake) {}

  void pass_time(std::chrono::seconds span) {
    const auto connection = consul.connect();
    for (auto passed = 0s; passed < span; ++passed) {
      reconciler.run_due(*connection, consul.clock().now());
      consul.clock().advance(1s);
    }
  }

  void note(const Event& event) {
    if (event.kind == Event::Kind::restart_requested) restarts.push_back(event.workload.str());
  }

  const FakeAgent& consul;
  std::vector<std::string> restarts;
  consul_sync::Reconciler reconciler{{.owner = "node", .on_event = [this](const Event& e) { note(e); }}};
  example::NodeAgent agent{reconciler};
};

TEST_CASE("a task gets traffic while it sends heartbeats, and is restarted when they stop") {
  const FakeAgent consul;
  Node node{consul};
  REQUIRE(node.agent.start({"web", 8080}));
  for (int i = 0; i < 10; ++i) {
    REQUIRE(node.agent.heartbeat("web"));
    node.pass_time(20s);
    CHECK(consul.checks().at(0).health == Health::passing);
  }
  CHECK(node.restarts.empty());
  node.pass_time(80s);
  CHECK(consul.checks().at(0).health == Health::critical);
  CHECK(node.restarts == std::vector<std::string>{"web"});
}

TEST_CASE("after a crash, a surviving task's service is left alone and a dead task's is removed") {
  FakeAgent consul;
  {
    Node first{consul};
    REQUIRE(first.agent.restore({{"web", 8080}, {"db", 5432}}));
    first.pass_time(1s);
  }
  consul.clear_requests();
  Node second{consul};
  REQUIRE(second.agent.restore({{"web", 8080}}));
  second.pass_time(1s);
  REQUIRE(consul.services().size() == 1);
  CHECK(consul.services()[0].name == "web");
  CHECK(consul.requests().size() == 3);  // Two lists and the removal.
}

}  // namespace
