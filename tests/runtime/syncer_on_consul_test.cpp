#include "runtime/syncing.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// A syncer beside a real agent. Its periodic pass never comes, so whatever it repairs, a watch has found.
struct OnConsul {
  explicit OnConsul(ConsulOptions options = {}) : consul(std::move(options)) {}

  Syncer& start(SyncOptions options = {}, const std::optional<AgentConfig>& config = {}) {
    options.owner = options.owner.empty() ? "me" : options.owner;
    options.resync_interval = options.resync_interval.value_or(24h);
    options.on_event = events.sink();
    syncer.reset();
    return syncer.emplace(connect(config.value_or(consul.config())), std::move(options));
  }

  bool comes_to_have(const std::string& names) const {
    return eventually([&] { return names_on(*agent) == names; });
  }

  bool comes_to_see(const WorkloadId& workload, Health health) const {
    return eventually([&] { return syncer->status(workload).at(0).health == health; });
  }

  /// The agent stays away until the syncer has noticed, since a fast machine can restart it between two
  /// lists.
  void restart_after_outage(RealConsul::Data data) {
    consul.kill();
    REQUIRE(eventually([&] { return events.count(Event::Kind::agent_failed) > 0; }));
    consul.restart(data);
    REQUIRE(eventually([&] { return events.count(Event::Kind::agent_recovered) > 0; }));
  }

  RealConsul consul;
  std::unique_ptr<Agent> agent = connect(consul.config());
  EventRecord events;
  std::optional<Syncer> syncer;
};

REAL_CONSUL_TEST("a restarted host loses nothing before restored(), and then only its leftovers") {
  OnConsul lab;
  lab.start();
  for (const auto* name : {"a", "b", "c"}) set_and_wait(*lab.syncer, workload_of(name));
  must(lab.agent->register_service({.name = "foreign"}));

  RecordingProxy proxy{lab.consul.address()};
  auto& syncer = lab.start({}, AgentConfig{.address = proxy.address()});
  set_and_wait(syncer, workload_of("a"));
  set_and_wait(syncer, workload_of("b"));
  CHECK(names_on(*lab.agent) == "a b c foreign");
  syncer.restored();
  CHECK(lab.comes_to_have("a b foreign"));
  CHECK(proxy.writes() == 1);
}

REAL_CONSUL_TEST("a deleted service, or just its check, comes back in its last health") {
  OnConsul lab;
  auto& syncer = lab.start();
  set_and_wait(syncer, workload_of("checkless"));
  set_and_wait(syncer, workload_of("web", {ttl_check("up")}));
  must(syncer.update_ttl("web", "up", Health::warning, "slow"));
  REQUIRE(lab.comes_to_see("web", Health::warning));

  for (const auto* name : {"checkless", "web"}) {
    must(lab.agent->deregister_service(only_id(syncer, name), {}));
    CHECK(lab.comes_to_have("checkless web"));
  }
  CHECK(health_on(*lab.agent, "up") == Health::warning);
  must(lab.agent->deregister_check(syncer.status("web").at(0).checks.at(0).id, {}));
  CHECK(eventually([&] { return health_on(*lab.agent, "up") == Health::warning; }));
  CHECK(eventually([&] { return lab.events.count(Event::Kind::repaired) == 3; }));
}

REAL_CONSUL_TEST("a dead service that declares itself passing comes back critical") {
  OnConsul lab;
  auto check = tcp_check("up", loopback(free_port()));
  check.initial_status = Health::passing;
  check.deregister_critical_after = 1min;
  set_and_wait(lab.start(), workload_of("web", {check}));
  REQUIRE(lab.comes_to_see("web", Health::critical));

  // With no further probe, the status that the repair sends is the one that stays.
  check.interval = 24h;
  set_and_wait(*lab.syncer, workload_of("web", {check}));
  must(lab.agent->deregister_service(only_id(*lab.syncer, "web"), {}));
  REQUIRE(lab.comes_to_have("web"));
  CHECK(health_on(*lab.agent, "up") == Health::critical);
}

REAL_CONSUL_TEST("an agent that comes back empty is filled again, with maintenance mode as it was") {
  OnConsul lab;
  auto& syncer = lab.start();
  set_and_wait(syncer, workload_of("web"));
  const auto id = only_id(syncer, "web");
  must(lab.agent->set_maintenance(id, "disk swap", {}));
  REQUIRE(lab.comes_to_see("web", Health::critical));

  lab.restart_after_outage(RealConsul::Data::wiped);
  REQUIRE(lab.comes_to_have("web"));
  CHECK(lab.consul.get("/v1/agent/health/service/id/" + id.str()).body == containing("\"maintenance\""));
  CHECK(must(lab.agent->checks({})).at(0).notes == "disk swap");
  must(lab.agent->set_maintenance(id, {}, {}));
  CHECK(lab.comes_to_see("web", Health::passing));
}

REAL_CONSUL_TEST("maintenance mode and canary promotion happen in place") {
  OnConsul lab;
  auto& syncer = lab.start();
  set_and_wait(syncer, {"web", {{.name = "web", .tags = {"live"}, .canary = Canary{{"canary"}}}}, true});
  const auto canary = must(lab.agent->services({})).at(0);
  CHECK(canary.tags == Tags{"canary"});

  must(syncer.enable_maintenance("web", "a&b"));
  must(syncer.promote("web"));
  must(syncer.wait_synced("web", patience));
  CHECK(must(lab.agent->services({})).at(0).id == canary.id);
  CHECK(must(lab.agent->services({})).at(0).tags == Tags{"live"});
  CHECK(must(lab.agent->checks({})).at(0).notes == "a&b");

  must(syncer.disable_maintenance("web"));
  must(syncer.wait_synced("web", patience));
  CHECK(must(lab.agent->checks({})).empty());
}

REAL_CONSUL_TEST("a sidecar stays while it is wanted, and goes with its connect block or its parent") {
  OnConsul lab{{.data_dir = true}};
  auto& syncer = lab.start({.lease = 1min});
  syncer.restored();
  auto meshed = workload_of("web");
  meshed.services[0].sidecar = Service{.port = free_port(), .proxy = Proxy{.upstreams = {{"db", 5432}}}};
  set_and_wait(syncer, meshed);
  CHECK(names_on(*lab.agent) == "web web-sidecar-proxy");
  set_and_wait(syncer, workload_of("web"));
  CHECK(names_on(*lab.agent) == "web");

  set_and_wait(syncer, meshed);
  lab.restart_after_outage(RealConsul::Data::kept);
  CHECK(names_on(*lab.agent) == "web web-sidecar-proxy");
  CHECK(lab.events.count(Event::Kind::repaired) == 0);
  must(syncer.drain("web", patience));
  CHECK(names_on(*lab.agent).empty());
}

REAL_CONSUL_TEST("with tag override, another tool's tags outlast an edit of the meta but not of the tags") {
  OnConsul lab;
  auto& syncer = lab.start();
  Workload web{"web", {{.name = "web", .port = free_port(), .tags = {"ours"}}}};
  std::string name = "web";
  SUBCASE("on a service") { web.services[0].enable_tag_override = true; }
  SUBCASE("on a sidecar, which has its parent's tags and meta") {
    web.services[0].sidecar = Service{.port = free_port(), .enable_tag_override = true};
    name = "web-sidecar-proxy";
  }
  set_and_wait(syncer, web);
  const auto in_catalog = [&] {
    const auto services = must(lab.agent->catalog(RealConsul::node)).services;
    const auto found = std::ranges::find(services, name, &Service::name);
    return found == services.end() ? Service{} : *found;
  };
  REQUIRE(eventually([&] { return in_catalog().tags == Tags{"ours"}; }));
  const auto their_edit = R"({"Node":"test-node","SkipNodeUpdate":true,"Address":"127.0.0.1","Service":{)"
                          R"("Tags":["theirs"],"EnableTagOverride":true,"Service":")" +
                          name + R"(","ID":")" + in_catalog().id.str() + R"("}})";
  REQUIRE(lab.consul.put("/v1/catalog/register", their_edit).status == 200);

  web.services[0].meta = {{"version", "2"}};
  set_and_wait(syncer, web);
  CHECK(in_catalog().meta["version"] == "2");
  CHECK(in_catalog().tags == Tags{"theirs"});
  web.services[0].tags = {"edited"};
  set_and_wait(syncer, web);
  CHECK(in_catalog().tags == Tags{"edited"});
}

REAL_CONSUL_TEST("a service with a token of its own is seen, kept and removed with that token") {
  OnConsul lab{{.acls = true}};
  auto web = workload_of("web", {ttl_check("up")});
  web.services[0].token = lab.consul.make_token(R"(service "web" { policy = "write" })");
  RecordingProxy proxy{lab.consul.address()};
  auto& syncer =
      lab.start({.resync_interval = 100ms, .watch = false}, AgentConfig{.address = proxy.address()});
  set_and_wait(syncer, web);
  must(syncer.set(workload_of("forbidden")));
  REQUIRE(eventually([&] { return proxy.reads() > 20; }));
  CHECK(lab.events.count(Event::Kind::repaired) == 0);
  CHECK(syncer.status("forbidden").at(0).error->message ==
        containing(R"(service "forbidden" { policy = "write" })"));
  must(syncer.drain("web", patience));
  CHECK(names_on(*lab.agent).empty());
}

REAL_CONSUL_TEST("a token that Consul does not know is not blamed on a missing rule") {
  OnConsul lab{{.acls = true}};
  auto web = workload_of("web");
  web.services[0].token = Secret{"mistyped"};
  must(lab.start({.watch = false}).set(web));
  REQUIRE(eventually([&] { return lab.events.count(Event::Kind::failed) > 0; }));
  CHECK(lab.events.of(Event::Kind::failed).at(0).message == containing("does not know the token"));

  lab.start({}, AgentConfig{.address = lab.consul.address(), .token = Secret{"mistyped"}});
  REQUIRE(eventually([&] { return lab.events.count(Event::Kind::watch_failed) > 0; }));
  CHECK(lab.events.of(Event::Kind::watch_failed).at(0).message == containing("ACL not found"));
}

REAL_CONSUL_TEST("a drain does not claim success when the service's token has been revoked") {
  OnConsul lab{{.acls = true}};
  auto web = workload_of("web");
  web.services[0].token = lab.consul.make_token(R"(service "web" { policy = "write" })");
  web.services[0].id = "web";
  set_and_wait(lab.start({.watch = false}, AgentConfig{.address = lab.consul.address()}), web);
  lab.consul.delete_token(web.services[0].token);
  lab.syncer->remove("web");
  REQUIRE(eventually([&] { return lab.events.count(Event::Kind::failed) > 0; }));
  CHECK(error_of(lab.syncer->drain("web", 1ms)) == containing("403"));
  CHECK(names_on(*lab.agent) == "web");
}

REAL_CONSUL_TEST("an edit that the agent refuses leaves a check with a chosen ID as it was") {
  OnConsul lab;
  auto web = workload_of("web", {ttl_check("up", Health::passing)});
  web.services[0].checks[0].id = "up";
  set_and_wait(lab.start(), web);
  const auto before = must(lab.agent->checks({}));
  web.services[0].checks[0] = {.name = "up", .probe = AgentScriptProbe{{"true"}}, .interval = 1s, .id = "up"};
  must(lab.syncer->set(web));
  REQUIRE(eventually([&] { return lab.events.count(Event::Kind::failed) > 0; }));
  CHECK(must(lab.agent->checks({})) == before);
}

REAL_CONSUL_TEST("two live syncers with one owner are told of their fight") {
  OnConsul lab;
  auto ours = workload_of("web");
  auto theirs = ours;
  theirs.services[0].tags = {"theirs"};
  set_and_wait(lab.start(), ours);
  Syncer rival{connect(lab.consul.config()), {.owner = "me", .on_event = lab.events.sink()}};
  must(rival.set(theirs));
  REQUIRE(eventually([&] { return lab.events.count(Event::Kind::contested) > 0; }));
  CHECK(lab.events.of(Event::Kind::contested).at(0).message == containing(R"(the same owner "me")"));
}

REAL_CONSUL_TEST("a lease passes while the syncer lives, and lapses without it") {
  OnConsul lab;
  RecordingProxy proxy{lab.consul.address()};
  set_and_wait(lab.start({.lease = 3s}, AgentConfig{.address = proxy.address()}), workload_of("web"));
  REQUIRE(eventually(
      [&] { return proxy.writes() > 4 && health_on(*lab.agent, "consul-sync lease") == Health::passing; }));
  lab.syncer.reset();
  CHECK(eventually([&] { return health_on(*lab.agent, "consul-sync lease") == Health::critical; }));
}

}  // namespace
}  // namespace consul_sync::testing
