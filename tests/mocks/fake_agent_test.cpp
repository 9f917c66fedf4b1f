// What only the fake has: its clock, its faults, its log and the `current` profile.

#include <future>
#include <memory>
#include <vector>

#include <doctest/doctest.h>

#include "agent/words.h"
#include "consul_sync/connect.h"
#include "consul_sync/mocks/fake_server.h"
#include "support/eventually.h"
#include "support/http.h"

namespace consul_sync::mocks {
namespace {

using namespace std::chrono_literals;

Service with_check(Check check) { return {.name = "web", .checks = {std::move(check)}}; }

template <class T>
std::optional<Error::Kind> kind_of(const Result<T>& result) {
  return result ? std::nullopt : std::optional{result.error().kind};
}

TEST_CASE("the clock lapses a TTL, and a sweep reaps the service a minute or more after that") {
  const FakeAgent fake;
  const auto agent = fake.connect();
  REQUIRE(agent->register_service(with_check(
      {.probe = TtlProbe{10s}, .initial_status = Health::passing, .deregister_critical_after = 1s})));
  fake.clock().advance(9s);
  REQUIRE(agent->update_ttl("service:web", Health::warning, "", {}));
  fake.clock().advance(9s);
  CHECK(fake.checks().at(0).health == Health::warning);
  fake.clock().advance(1s);
  CHECK(fake.checks().at(0).health == Health::critical);
  fake.clock().advance(70s);
  CHECK(fake.services().size() == 1);
  fake.clock().advance(1s);
  CHECK(fake.services().empty());
  CHECK(fake.catalog().services.empty());
}

TEST_CASE("a probe finds what the test has set, as often as its thresholds ask") {
  FakeAgent fake;
  REQUIRE(fake.connect()->register_service(
      with_check({.probe = TcpProbe{"host:1"}, .interval = 10s, .success_before_passing = 2})));
  fake.clock().advance(24h);
  fake.set_probe_result("host:1", Health::passing);
  fake.clock().advance(19s);
  CHECK(fake.checks().at(0).health == Health::critical);
  fake.clock().advance(1s);
  CHECK(fake.checks().at(0).health == Health::passing);
}

TEST_CASE("the catalog lags, loses a case twin, overrides tags, and is mended by the full sync") {
  FakeAgent fake;
  const auto agent = fake.connect();
  fake.set_servers(FakeAgent::Servers::lagging);
  REQUIRE(agent->register_service({.name = "OLD"}));
  REQUIRE(agent->register_service({.name = "old", .enable_tag_override = true}));
  CHECK(agent->catalog("fake-node")->services.empty());
  fake.set_servers(FakeAgent::Servers::in_step);
  CHECK(agent->catalog("fake-node")->services.size() == 1);
  REQUIRE(agent->deregister_service("OLD", {}));
  CHECK(fake.catalog().services.empty());
  fake.clock().advance(1min);
  CHECK(fake.catalog().services.size() == 1);

  fake.set_catalog_tags("old", {"theirs"});
  CHECK(fake.services().at(0).tags.empty());
  fake.clock().advance(1min);
  CHECK(fake.services().at(0).tags == Tags{"theirs"});
}

TEST_CASE("1.7 leaves the catalog entry of a deleted token, and later agents do not") {
  for (const auto profile : {Profile::v1_7, Profile::current}) {
    FakeAgent fake{{.profile = profile, .management_token = Secret{"root"}}};
    fake.set_token(Secret{"t"}, {.services = {{"web", Policy::Access::write}}});
    REQUIRE(fake.connect(Secret{"t"})->register_service({.name = "web"}));
    fake.delete_token(Secret{"t"});
    REQUIRE(fake.backdoor()->deregister_service("web", {}));
    CHECK(fake.catalog().services.empty() == (profile == Profile::current));
  }
}

TEST_CASE("each fault looks the same in process and over HTTP") {
  using enum Error::Kind;
  using Kind = Fault::Kind;
  const struct {
    Fault fault;
    std::optional<Error::Kind> of_write, of_read;
    bool takes_effect;
  } rows[] = {
      {{.kind = Kind::status, .status = 500}, agent_fault, agent_fault, false},
      {{.kind = Kind::status, .status = 429}, throttled, throttled, false},
      {{.kind = Kind::status, .status = 302}, redirected, redirected, false},
      {{.kind = Kind::delay, .delay = 1ms}, {}, {}, true},
      {{.kind = Kind::delay, .delay = 1h}, no_answer, no_answer, true},
      {{.kind = Kind::drip}, no_answer, no_answer, true},
      {{.kind = Kind::drop_before}, no_answer, no_answer, false},
      {{.kind = Kind::drop_after}, no_answer, no_answer, true},
      {{.kind = Kind::half_apply}, agent_fault, {}, true},
      {{.kind = Kind::garbage}, {}, garbled, true},
      {{.subject = "db"}, {}, {}, true},
      {{.operations = {Operation::list_services}}, {}, agent_fault, true},
  };
  for (const auto& row : rows) {
    for (const bool over_http : {false, true}) {
      INFO(word_for(row.fault.kind), ", over HTTP: ", over_http);
      FakeAgent fake;
      const auto server = FakeServer::listen(fake).value();
      const bool hangs = row.fault.delay == 1h || row.fault.kind == Kind::drip;
      const auto agent =
          over_http ? connect({.address = server.address(), .timeout = hangs ? 200ms : testing::patience})
                    : fake.connect();
      REQUIRE(fake.backdoor()->register_service({.name = "web"}));
      auto lasting = row.fault;
      lasting.times = Fault::until_cleared;
      fake.inject(lasting);
      CHECK(kind_of(agent->register_service({.name = "web", .port = 2})) == row.of_write);
      CHECK(kind_of(agent->services({})) == row.of_read);
      CHECK(testing::eventually([&] { return fake.requests().size() >= 2; }));
      CHECK((fake.services().at(0).port == 2) == row.takes_effect);
    }
  }
}

TEST_CASE("a fault wears off, and the log keeps the latest requests") {
  FakeAgent fake;
  const auto agent = fake.connect();
  fake.inject({.status = 503, .times = 2});
  CHECK(!agent->services({}));
  CHECK(!agent->deregister_service("a", {}));
  for (int i = 1; i < 10'000; ++i) REQUIRE(agent->deregister_service("b", {}));
  const auto log = fake.requests();
  REQUIRE(log.size() == 10'000);
  CHECK((log[0].id == "a" && log[0].status == 503 && log[0].fault == Fault::Kind::status));
  CHECK((log[1].id == "b" && log[1].status == 200 && !log[1].fault));
}

TEST_CASE("a watch ends with a change, with the agent, or when it is cancelled") {
  FakeAgent fake;
  const auto watch_until = [&](const std::function<void(Agent&)>& happens) {
    const auto agent = fake.connect();
    const auto index = agent->watch({.node = "fake-node"}).value();
    auto pending =
        std::async(std::launch::async, [&] { return agent->watch({{}, "fake-node", index, 10min}); });
    happens(*agent);
    return kind_of(pending.get());
  };
  CHECK(!watch_until([&](Agent&) { CHECK(fake.backdoor()->register_service({.name = "web"})); }));
  CHECK(watch_until([](Agent& agent) { agent.cancel(); }) == Error::Kind::cancelled);
  CHECK(watch_until([&](Agent&) { fake.stop(); }));
  CHECK(kind_of(fake.connect()->services({})) == Error::Kind::unreachable);
}

TEST_CASE("the current profile has newer fields, statuses and router") {
  const Service newer{
      .name = "a//b", .checks = {{.probe = UdpProbe{"host:1"}, .interval = 1min}}, .socket_path = "/s"};
  CHECK(FakeAgent{}.connect()->register_service(newer).error().message.find("unknown field") !=
        std::string::npos);

  const FakeAgent fake{{.profile = Profile::current}};
  const auto server = FakeServer::listen(fake).value();
  const auto send = [&](const char* method, const std::string& target, const std::string& body = "") {
    return testing::send_request(server.address(), {method, "/v1/agent/" + target, body});
  };
  const auto agent = connect({.address = server.address()});
  REQUIRE(agent->register_service(newer));
  CHECK(agent->services({})->at(0).socket_path == "/s");
  CHECK(send("GET", "checks").body.find(R"("Interval":"1m0s")") != std::string::npos);
  CHECK(send("PUT", "service/deregister/a//b").status == 307);
  CHECK(send("PUT", "service/deregister/a%2F%2Fb").status == 200);
  CHECK(send("PUT", "service/deregister/a%2F%2Fb").status == 404);
  CHECK(send("PUT", "check/pass/none").status == 404);
  CHECK(send("GET", "services?partition=default").status == 400);
  CHECK(send("PUT", "service/register", std::string(600'000, ' ')).status == 413);
}

TEST_CASE("the server keeps many connections open, and has its port to itself") {
  const FakeAgent fake;
  const auto server = FakeServer::listen(fake).value();
  std::vector<std::unique_ptr<Agent>> clients;
  for (int i = 0; i < 40; ++i)
    CHECK(clients.emplace_back(connect({.address = server.address()}))->services({}));
  CHECK(kind_of(FakeServer::listen(fake, server.address())) == Error::Kind::unreachable);
  for (const auto* address : {"8500", ":8500", "127.0.0.1:", "127.0.0.1:70000", "http://127.0.0.1:0"}) {
    CHECK(kind_of(FakeServer::listen(fake, address)) == Error::Kind::invalid);
  }
}

}  // namespace
}  // namespace consul_sync::mocks
