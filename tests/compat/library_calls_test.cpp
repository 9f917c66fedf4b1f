// A program written against release 0.1.0. It calls every public function, and has its own `Agent` and
// `Registrar`, which stop compiling if either interface gains a pure virtual function or changes a signature.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <consul_sync/agent.h>
#include <consul_sync/connect.h>
#include <consul_sync/jobspec.h>
#include <consul_sync/mocks/clock.h>
#include <consul_sync/mocks/fake_agent.h>
#include <consul_sync/mocks/fake_server.h>
#include <consul_sync/reconciler.h>
#include <consul_sync/syncer.h>
#include <doctest/doctest.h>

namespace {

using namespace consul_sync;
using namespace std::chrono_literals;
using mocks::FakeAgent;

class ForwardingAgent final : public Agent {
 public:
  explicit ForwardingAgent(std::unique_ptr<Agent> inner) : inner_(std::move(inner)) {}

  Result<std::vector<Service>> services(const Secret& token) override { return inner_->services(token); }
  Result<std::vector<CheckState>> checks(const Secret& token) override { return inner_->checks(token); }
  Result<> register_service(const Service& service) override { return inner_->register_service(service); }
  Result<> register_check(const ServiceId& service, const Check& check, const Secret& token) override {
    return inner_->register_check(service, check, token);
  }
  Result<> deregister_service(const ServiceId& id, const Secret& token) override {
    return inner_->deregister_service(id, token);
  }
  Result<> deregister_check(const CheckId& id, const Secret& token) override {
    return inner_->deregister_check(id, token);
  }
  Result<> update_ttl(const CheckId& id, Health health, const std::string& output,
                      const Secret& token) override {
    return inner_->update_ttl(id, health, output, token);
  }
  Result<> set_maintenance(const ServiceId& id, const std::optional<std::string>& reason,
                           const Secret& token) override {
    return inner_->set_maintenance(id, reason, token);
  }
  Result<NodeName> node_name() override { return inner_->node_name(); }
  Result<CatalogNode> catalog(const NodeName& node) override { return inner_->catalog(node); }
  Result<std::uint64_t> watch(const Watch& watch) override { return inner_->watch(watch); }
  Result<bool> reload_credentials() override { return inner_->reload_credentials(); }
  [[nodiscard]] std::unique_ptr<Agent> another_connection() const override {
    return std::make_unique<ForwardingAgent>(inner_->another_connection());
  }
  void cancel() override { inner_->cancel(); }

 private:
  std::unique_ptr<Agent> inner_;
};

/// `Inner` is the concrete class, so that its own member functions are the ones named here.
template <class Inner>
class ForwardingRegistrar final : public Registrar {
 public:
  explicit ForwardingRegistrar(Inner& inner) : inner_(inner) {}

  Result<> set(Workload workload) override { return inner_.set(std::move(workload)); }
  void remove(const WorkloadId& workload) override { inner_.remove(workload); }
  void restored() override { inner_.restored(); }
  void hold_removals(Duration duration) override { inner_.hold_removals(duration); }
  Result<> promote(const WorkloadId& workload) override { return inner_.promote(workload); }
  Result<> update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                      std::string output) override {
    return inner_.update_ttl(workload, check, health, std::move(output));
  }
  Result<> enable_maintenance(const WorkloadId& workload, std::string reason) override {
    return inner_.enable_maintenance(workload, std::move(reason));
  }
  Result<> disable_maintenance(const WorkloadId& workload) override {
    return inner_.disable_maintenance(workload);
  }
  void resync() override { inner_.resync(); }
  [[nodiscard]] std::vector<ServiceStatus> status() const override { return inner_.status(); }
  [[nodiscard]] std::vector<ServiceStatus> status(const WorkloadId& workload) const override {
    return inner_.status(workload);
  }
  [[nodiscard]] std::optional<Error> agent_error() const override { return inner_.agent_error(); }

 private:
  Inner& inner_;
};

Workload canary_workload() {
  return {.id = "alloc",
          .services = {{.name = "web",
                        .tags = {"live"},
                        .checks = {{"alive", TtlProbe{1h}}},
                        .canary = Canary{{"canary"}}}},
          .canary = true};
}

TEST_CASE("a program of 0.1.0 drives a Reconciler through its own Agent and Registrar") {
  const FakeAgent fake;
  ForwardingAgent agent{fake.connect()};
  std::vector<Event::Kind> events;
  Reconciler reconciler{
      {.owner = "me", .on_event = [&](const Event& event) { events.push_back(event.kind); }}};
  ForwardingRegistrar registrar{reconciler};
  const auto settle = [&] {
    for (int second = 0; second < 5; ++second) {
      reconciler.run_due(agent, fake.clock().now());
      fake.clock().advance(1s);
    }
  };

  REQUIRE(registrar.set(canary_workload()));
  registrar.restored();
  CHECK(reconciler.synced("alloc").error().kind == Error::Kind::timed_out);
  const std::optional<Reconciler::Request> request = reconciler.next_request(fake.clock().now());
  REQUIRE(request.has_value());
  CHECK_FALSE(reconciler.next_request(fake.clock().now()).has_value());
  const Reconciler::Completion completion = (*request)(agent);
  completion(fake.clock().now());
  settle();
  CHECK(reconciler.synced("alloc"));
  CHECK(fake.services().at(0).tags == Tags{"canary"});
  CHECK(events.at(0) == Event::Kind::registered);

  REQUIRE(registrar.promote("alloc"));
  REQUIRE(registrar.update_ttl("alloc", "alive", Health::passing, "fine"));
  REQUIRE(registrar.enable_maintenance("alloc", "why"));
  settle();
  CHECK(fake.services().at(0).tags == Tags{"live"});
  CHECK(fake.checks().size() == 2);

  REQUIRE(registrar.disable_maintenance("alloc"));
  reconciler.token_changed();
  reconciler.set_watching({});
  registrar.resync();
  settle();
  CHECK(registrar.status().at(0).health == Health::passing);
  CHECK(registrar.status("alloc").at(0).state == SyncState::synced);
  CHECK_FALSE(registrar.agent_error().has_value());
  CHECK(reconciler.node().str() == "fake-node");
  CHECK(reconciler.next_due() > fake.clock().now());

  registrar.hold_removals(8s);
  registrar.remove("alloc");
  settle();
  CHECK(fake.services().size() == 1);
  settle();
  CHECK(fake.services().empty());
}

TEST_CASE("a program of 0.1.0 runs a Syncer over HTTP") {
  const FakeAgent fake{{.pace = mocks::ManualClock::Pace::real}};
  const Result<mocks::FakeServer> server = mocks::FakeServer::listen(fake, "127.0.0.1:0");
  REQUIRE(server);
  const AgentConfig::Environment environment = [&](const std::string& name) {
    return name == "CONSUL_HTTP_ADDR" ? std::optional{server->address()} : std::nullopt;
  };
  const auto config = AgentConfig::from_env(environment);
  REQUIRE(config.and_then(&AgentConfig::validate));
  [[maybe_unused]] Result<AgentConfig> (*const from_the_process)() = &AgentConfig::from_env;

  Syncer syncer{std::make_unique<ForwardingAgent>(connect(*config)), {.owner = "me"}};
  ForwardingRegistrar registrar{syncer};
  REQUIRE(registrar.set(canary_workload()));
  REQUIRE(syncer.wait_synced("alloc", 60s));
  CHECK(fake.services().size() == 1);
  REQUIRE(syncer.drain("alloc", 60s));
  CHECK(fake.services().empty());
}

TEST_CASE("a program of 0.1.0 reads and places a job") {
  const auto job = jobspec::Job::parse(R"(variable "tag" {}
job "shop" {
  group "front" {
    network {
      port "http" {}
    }
    service {
      name = "web"
      port = "http"
      tags = [var.tag]
    }
  }
})",
                                       "shop.nomad", {.values = {{"tag", "v1"}}});
  REQUIRE(job);
  CHECK((job->id() == "shop" && job->warnings().empty()));
  CHECK(job->groups().at(0).dynamic_ports.at(0) == "http");
  const Result<jobspec::Placement> placed = job->place("front", {.id = "alloc", .ports = {{"http", 8080}}});
  REQUIRE(placed);
  CHECK(placed->workload.services.at(0).port == 8080);
  CHECK(placed->workload.services.at(0).tags == Tags{"v1"});
  CHECK(jobspec::Job::load(SOURCE_DIR "/tests/compat/inputs/shop.nomad").value().id() == "shop");
}

TEST_CASE("a test of 0.1.0 controls the fake agent") {
  const Secret token{"web"};
  FakeAgent fake{{.management_token = Secret{"root"}}};
  fake.set_token(token, {.services = {{"web", mocks::Policy::Access::write}}});
  const auto agent = fake.connect(token);
  const Check probe{.name = "port", .probe = TcpProbe{"192.0.2.1:80"}, .interval = 1s, .id = "port"};
  fake.set_probe_result("192.0.2.1:80", Health::warning);
  REQUIRE(
      agent->register_service({.name = "web", .checks = {probe}, .enable_tag_override = true, .id = "web"}));
  fake.clock().advance(2s);
  CHECK(fake.checks().at(0).health == Health::warning);
  fake.set_catalog_tags("web", {"primary"});
  CHECK(fake.catalog().services.at(0).tags == Tags{"primary"});

  fake.clear_requests();
  fake.inject({.kind = mocks::Fault::Kind::status, .status = 429, .times = mocks::Fault::until_cleared});
  CHECK(agent->services({}).error().kind == Error::Kind::throttled);
  CHECK_FALSE(mocks::is_write(fake.requests().at(0).operation));
  fake.clear_faults();

  fake.delete_token(token);
  CHECK(agent->deregister_service("web", {}).error().kind == Error::Kind::denied);
  fake.set_servers(FakeAgent::Servers::absent);
  CHECK_FALSE(fake.backdoor()->catalog("fake-node").has_value());
  fake.stop();
  CHECK(agent->services({}).error().kind == Error::Kind::unreachable);
  fake.restart(FakeAgent::Data::wiped);
  CHECK(fake.services().empty());

  mocks::ManualClock clock{mocks::ManualClock::Pace::still};
  clock.advance(1s);
  CHECK((clock.now() == TimePoint{1s}));
}

}  // namespace
