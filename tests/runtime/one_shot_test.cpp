#include "runtime/one_shot.h"

#include "engine/simulated.h"
#include "target/agent/agent_target.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// One run of `plan` or `apply`, for the owner "me".
struct OneShot {
  OneShot(Agent& agent, Workload workload, Ownership ownership = {"me"})
      : target(agent),
        workloads{std::move(workload)},
        desired(must(resolve_all(workloads, ownership.owner))),
        goal{workloads, desired, {std::move(ownership)}} {}

  std::size_t planned_actions() { return must(plan_once(target, goal)).plan.actions.size(); }
  Applied apply(const ActionReport& report = [](const Turn&, const Result<Outcome>&) {}) {
    return must(apply_once(target, goal, report));
  }

  AgentTarget target;
  std::vector<Workload> workloads;
  Desired desired;
  Goal goal;
};

Applied purge_ids(Agent& agent, std::set<ServiceId> ids) {
  AgentTarget target{agent};
  return purge(target, must(observe(target)), std::move(ids), [](const Turn&, const Result<Outcome>&) {});
}

Check script_check(Duration interval = 10s) {
  return {.name = "script", .probe = AgentScriptProbe{{"/bin/true"}}, .interval = interval, .id = "script"};
}

bool catalog_comes_to_have(Agent& agent, const std::vector<ServiceId>& expected) {
  return eventually([&] {
    std::vector<ServiceId> ids;
    for (const auto& service : must(agent.catalog(RealConsul::node)).services) {
      if (service.id != "consul") ids.push_back(service.id);
    }
    return ids == expected;
  });
}

TEST_CASE("plan and apply keep the lease and the scripts of a running daemon, but not of a dead one") {
  const struct {
    const char* name;
    Duration lease;
    bool runs_scripts;
  } rows[] = {{"lease", 20s, false}, {"scripts", 0s, true}, {"both", 20s, true}};
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Simulated daemon{{.lease = row.lease, .instance = "one"}, {.script_checks = true}};
    auto web = workload_of("web", {script_check()});
    auto as_daemon = web;
    if (row.runs_scripts) run_scripts_locally(as_daemon);
    daemon.establish(as_daemon);
    const auto checks = daemon.fake.checks();
    CHECK(OneShot{*daemon.backdoor, web}.planned_actions() == 0);

    web.services[0].checks[0].interval = 11s;
    const auto applied = OneShot{*daemon.backdoor, web}.apply();
    CHECK(applied.outcomes.size() == 1);
    CHECK(applied.held_by_daemon.size() == 1);
    CHECK(error_of(applied.read_back).empty());
    CHECK(daemon.fake.checks() == checks);

    daemon.fake.clock().advance(50s);
    CHECK(OneShot{*daemon.backdoor, web}.apply().held_by_daemon.empty());
    REQUIRE(daemon.fake.checks().size() == 1);
    CHECK(daemon.fake.checks()[0].type == "script");
  }
}

TEST_CASE("an apply that another apply has overlapped fails, and says so") {
  const mocks::FakeAgent fake;
  const auto agent = fake.connect();
  const auto applied = OneShot{*agent, workload_of("a")}.apply([&](const Turn&, const Result<Outcome>&) {
    CHECK(error_of(OneShot{*agent, workload_of("b")}.apply().read_back).empty());
  });
  CHECK(all_succeeded(applied.outcomes));
  CHECK(error_of(applied.read_back) == containing("is missing. Another process with the owner \"me\""));
}

TEST_CASE("apply gives up on an agent by the engine's rule") {
  for (const auto& fault : {Fault{.status = 429}, Fault{.kind = Fault::Kind::drop_before}}) {
    mocks::FakeAgent fake;
    const auto agent = fake.connect();
    auto every_write = always(fault);
    every_write.operations = {Operation::register_service};
    fake.inject(every_write);
    Workload workload{.id = "w"};
    for (const auto* name : {"a", "b", "c", "d", "e"}) workload.services.push_back({.name = name});
    const auto applied = OneShot{*agent, workload}.apply();
    CHECK(fake.requests().size() == 2 + 3);
    CHECK(error_of(applied.outcomes.at(3)) == containing("not tried"));
  }
}

TEST_CASE("a declaration that could not be listed again is refused before any write") {
  // Each of these characters takes six bytes in the agent's list.
  Workload huge{.id = "huge"};
  for (int i = 0; i < 120; ++i)
    huge.services.push_back({.name = "s" + std::to_string(i), .tags = {std::string(100'000, '<')}});
  Simulated sim;
  OneShot command{*sim.connection, huge};
  CHECK(error_of(apply_once(command.target, command.goal, {})) == containing("is 64 MiB"));
  CHECK(error_of(sim.engine.set(huge)) == containing("is 64 MiB"));
  sim.run();
  CHECK(sim.writes() == 0);
}

REAL_CONSUL_TEST("an adoption whose script check the agent refuses does not look finished afterwards") {
  RealConsul consul{{.hcl = "enable_local_script_checks = true"}};
  consul.dir().write(
      "config/web.hcl",
      R"(service { name = "web" check { id = "script" args = ["/bin/true"] interval = "10s" } })");
  REQUIRE(consul.put("/v1/agent/reload").status == 200);
  const auto agent = connect(consul.config());
  const Workload web{"web", {{.name = "web", .checks = {script_check()}, .id = "web"}}};
  for (int attempt = 0; attempt < 2; ++attempt) {
    const auto applied = OneShot{*agent, web, {"me", true}}.apply();
    REQUIRE(applied.outcomes.size() == 1);
    CHECK(error_of(applied.outcomes[0]) == containing("Scripts are disabled"));
    CHECK(applied.outcomes[0].error().remedy == Remedy::run_scripts);
  }
}

REAL_CONSUL_TEST("a service whose registering token was deleted leaves the catalog, whoever removes it") {
  RealConsul consul{{.acls = true}};
  const auto with_new_token = [&] {
    auto config = consul.config();
    config.token = consul.make_token(R"(service "web" { policy = "write" })");
    return config;
  };
  const auto root = connect(consul.config());
  const Workload web{"web", {{.name = "web", .checks = {ttl_check("up", Health::passing)}, .id = "web"}}};
  const std::function<void()> removals[] = {
      [&] { CHECK(all_succeeded(OneShot{*connect(with_new_token()), {.id = "none"}}.apply().outcomes)); },
      [&] { CHECK(all_succeeded(purge_ids(*connect(with_new_token()), {"web"}).outcomes)); },
      [&] {
        Syncer syncer{connect(with_new_token()), {.owner = "me", .watch = false}};
        syncer.restored();
        CHECK(eventually([&] { return names_on(*root).empty(); }));
      }};
  for (const auto& remove : removals) {
    const auto first = with_new_token();
    REQUIRE(all_succeeded(OneShot{*connect(first), web}.apply().outcomes));
    REQUIRE(catalog_comes_to_have(*root, {"web"}));
    consul.delete_token(first.token);
    remove();
    CHECK(catalog_comes_to_have(*root, {}));
  }
}

REAL_CONSUL_TEST("purging an ID leaves the ID that differs from it in case in the catalog") {
  const RealConsul consul;
  const auto agent = connect(consul.config());
  for (const auto* id : {"twin", "Twin"}) must(agent->register_service({.name = "web", .id = id}));
  CHECK(all_succeeded(purge_ids(*agent, {"Twin"}).outcomes));
  CHECK(catalog_comes_to_have(*agent, {"twin"}));
}

REAL_CONSUL_TEST("maintenance that was carried to a gateway's new ID stays ended") {
  const RealConsul consul{{.hcl = "enable_central_service_config = true"}};
  const auto agent = connect(consul.config());
  const auto apply_gateway = [&](const ServiceId& id) {
    const Service gateway{.name = "gw", .port = 8443, .kind = ServiceKind::mesh_gateway, .id = id};
    REQUIRE(all_succeeded(OneShot{*agent, {"gw", {gateway}}}.apply().outcomes));
  };
  apply_gateway("old");
  must(agent->set_maintenance("old", "upgrade", {}));
  apply_gateway("new");
  REQUIRE(must(agent->checks({})).size() == 1);
  must(agent->set_maintenance("new", {}, {}));

  REQUIRE(
      consul.put("/v1/config", R"({"Kind":"proxy-defaults","Name":"global","Config":{"protocol":"http2"}})")
          .status == 200);
  REQUIRE(eventually([&] { return consul.get("/v1/agent/service/new").body == containing("http2"); }));
  CHECK(must(agent->checks({})).empty());
}

}  // namespace
}  // namespace consul_sync::testing
