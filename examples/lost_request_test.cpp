// The smallest test against the fake agent. It links consul-sync-mocks.

#include <chrono>

#include <consul_sync/mocks/fake_agent.h>
#include <consul_sync/reconciler.h>
#include <doctest/doctest.h>

TEST_CASE("a service is registered although a request is lost") {
  consul_sync::mocks::FakeAgent fake;
  const auto agent = fake.connect();  // No socket. FakeServer::listen(fake) would serve HTTP.
  consul_sync::Reconciler reconciler{{.owner = "test"}};
  REQUIRE(reconciler.set({.id = "alloc-1", .services = {{.name = "web", .port = 8080}}}));

  fake.inject({.kind = consul_sync::mocks::Fault::Kind::drop_before});
  reconciler.run_due(*agent, fake.clock().now());
  CHECK(fake.services().empty());
  fake.clock().advance(std::chrono::seconds{1});
  reconciler.run_due(*agent, fake.clock().now());
  CHECK(fake.services().at(0).name == "web");
}
