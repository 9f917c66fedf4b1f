// What the catalog target does about the ways of current Consul, which the fake has and Consul 1.7 has not.

#include <atomic>

#include "consul/client.h"
#include "consul_sync/mocks/fake_server.h"
#include "model/ids.h"
#include "runtime/one_shot.h"
#include "support/eventually.h"
#include "support/samples.h"
#include "target/catalog/catalog_target.h"
#include "target/catalog/note_format.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// Lets a test see each request, and answer in Consul's place with a status.
class Intercepted final : public consul::Transport {
 public:
  using Intercept = std::function<std::optional<int>(const consul::HttpRequest&)>;

  Intercepted(const AgentConfig& config, const Intercept& intercept)
      : client_(config), intercept_(intercept) {}
  Result<consul::HttpReply> send(consul::HttpRequest request) override {
    if (const auto status = intercept_ ? intercept_(request) : std::nullopt)
      return consul::HttpReply{*status};
    return client_.send(std::move(request));
  }
  Result<bool> reload() override { return false; }
  void cancel() override { client_.cancel(); }

 private:
  consul::Client client_;
  const Intercept& intercept_;
};

struct CurrentCatalog {
  [[nodiscard]] Outcomes apply(const std::string& name, Duration patience_with_consul = {}) const {
    auto check = tcp_check("up");
    check.id = "up";
    check.initial_status = Health::passing;
    const std::vector<Workload> workloads{{"w",
                                           {{.name = name,
                                             .port = 80,
                                             .checks = {check},
                                             .id = "db1",
                                             .node = ExternalNode{"ext", "127.0.0.1"}}}}};
    auto desired = must(resolve_all(workloads, "me"));
    catalog::CatalogTarget writer{connect, {.ownership = {"me"}, .patience = patience_with_consul}};
    return must(
               apply_once(writer, {workloads, desired, {{"me"}}}, [](const Turn&, const Result<Outcome>&) {}))
        .outcomes;
  }

  mocks::FakeAgent fake{{.profile = mocks::Profile::current}};
  mocks::FakeServer server{must(mocks::FakeServer::listen(fake))};
  Intercepted::Intercept intercept;
  catalog::Connect connect = [this](std::optional<Duration> /*timeout*/) {
    return std::make_unique<Intercepted>(AgentConfig{.address = server.address()}, intercept);
  };
  catalog::CatalogTarget target{connect, {.ownership = {"me"}}};
};

TEST_CASE("a node at an agent's address has only the meta that is stored") {
  const CurrentCatalog scene;
  CHECK(scene.apply("db").size() == 1);
  CHECK(scene.apply("db").empty());
}

TEST_CASE("a rename keeps health and maintenance mode, wherever it is interrupted") {
  for (const int failing_transaction : {0, 1, 2}) {
    CAPTURE(failing_transaction);
    CurrentCatalog scene;
    REQUIRE(all_succeeded(scene.apply("db")));
    const auto before = *must(observe(scene.target)).find("ext/db1");
    const std::vector<CheckResult> results{{"ext/up", Health::warning, "slow"}};
    must(scene.target.report(results).at(0));
    must(scene.target.set_maintenance(before, "upgrade"));

    const auto only_service = [&] {
      const auto listed = must(observe(scene.target));
      REQUIRE(listed.services().size() == 1);
      auto service = listed.services().begin()->second;
      REQUIRE(listed.checks_of(service.id).size() == 2);
      CHECK(listed.find_check("ext/up")->health == Health::warning);
      CHECK(listed.find_check(maintenance_check_id(service.id))->notes == "upgrade");
      return service;
    };
    int sent = 0;
    scene.intercept = [&](const consul::HttpRequest& request) {
      return request.target == "/v1/txn" && ++sent == failing_transaction ? std::optional{500} : std::nullopt;
    };
    CHECK(all_succeeded(scene.apply("orders")) == (failing_transaction == 0));
    only_service();
    CHECK(all_succeeded(scene.apply("orders")));
    CHECK(only_service().id == "ext/db1");
    CHECK(only_service().name == "orders");
  }
}

TEST_CASE("a command repeats a request that Consul is too busy for, but not for ever") {
  for (const int status : {429, 503}) {
    CurrentCatalog scene;
    int sent = 0;
    scene.intercept = [&](const consul::HttpRequest&) {
      return ++sent % 2 == 1 ? std::optional{status} : std::nullopt;
    };
    CHECK(all_succeeded(scene.apply("db", patience)));

    scene.intercept = [&](const consul::HttpRequest&) {
      ++sent;
      return status;
    };
    consul::CatalogApi api{scene.connect({}), 100ms};
    CHECK_FALSE(api.datacenter().has_value());
    sent = 0;
    CHECK_FALSE(api.datacenter().has_value());
    CHECK(sent == 1);
  }
}

class Candidate final : public TargetListener {
 public:
  NodeName node() override { return {}; }
  void resync() override {}
  void watch_fired() override {}
  void set_watching(const Result<>& /*watching*/) override {}
  void post(Event event) override { has_complained = has_complained || event.kind == Event::Kind::failed; }
  Fitness fitness() override {
    ++rounds;
    return {makes_progress, true};
  }
  void set_writer(WriterStatus /*status*/, const std::optional<std::string>& /*session*/) override {}
  WriterNote note_as_writer(const StandbyReport& /*standby*/) override { return {}; }
  StandbyNote note_as_standby(const std::optional<WriterNote>& /*writer*/) override { return {}; }

  std::atomic<bool> makes_progress{true};
  std::atomic<bool> has_complained;
  std::atomic<int> rounds;
};

TEST_CASE("the session is renewed only while the program makes progress") {
  CurrentCatalog scene;
  std::atomic<int> renewals;
  scene.intercept = [&](const consul::HttpRequest& request) {
    if (request.target.starts_with("/v1/session/renew/")) ++renewals;
    return std::nullopt;
  };
  Candidate candidate;
  const auto election = scene.target.follow(candidate, {.owner = "me"});
  REQUIRE(eventually([&] { return renewals > 0; }));
  candidate.makes_progress = false;
  REQUIRE(eventually([&] { return candidate.has_complained.load(); }));
  const int before = renewals;
  const int round = candidate.rounds;
  REQUIRE(eventually([&] { return candidate.rounds >= round + 2; }));
  CHECK(renewals == before);
  candidate.makes_progress = true;
  CHECK(eventually([&] { return renewals > before; }));
}

TEST_CASE("a note fits under one key, and a reader skips what it does not understand") {
  catalog::StoredStandbyNote stored{.note = {"inputs"}, .description = "process 1 on a"};
  for (int i = 0; i < 40'000; ++i)
    stored.note.results[std::to_string(1'000'000'000'000 + i)] = Health::critical;
  const auto value = to_value(stored);
  CHECK(value.size() < std::size_t{512} * 1024);
  CHECK(catalog::standby_note_in(value).note.results.size() > 30'000);

  const auto read = catalog::standby_note_in("inputs\nwho\n7\nx new\n\np\nw key").note;
  CHECK(read.results == std::map<CheckKey, Health>{{"key", Health::warning}});
  CHECK(catalog::writer_note_in("").note.checks.empty());
}

TEST_CASE("plan and apply agree on an edit of a node that several services share") {
  CurrentCatalog scene;
  const auto on_node_with = [](const Meta& meta) {
    const ExternalNode node{"ext", "127.0.0.1", meta};
    return std::vector<Workload>{
        {"w", {{.name = "a", .port = 80, .node = node}, {.name = "b", .port = 80, .node = node}}}};
  };
  const auto quietly = [](const Turn&, const Result<Outcome>&) {};
  for (const auto& workloads : {on_node_with({}), on_node_with({{"rack", "7"}})}) {
    auto desired = must(resolve_all(workloads, "me"));
    const Goal goal{workloads, desired, {{"me"}}};
    CHECK(must(plan_once(scene.target, goal)).plan.actions.size() == 2);
    CHECK(must(apply_once(scene.target, goal, quietly)).outcomes.size() == 2);
    CHECK(must(plan_once(scene.target, goal)).plan.actions.empty());
  }
  const auto observed = must(observe(scene.target));
  CHECK(observed.find_node("ext")->meta.at("rack") == "7");
}

}  // namespace
}  // namespace consul_sync::testing
