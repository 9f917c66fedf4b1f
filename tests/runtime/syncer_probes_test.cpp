#include "consul_sync/mocks/fake_agent.h"
#include "runtime/syncing.h"
#include "support/eventually.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

Workload with_role(const std::string& name, const StubServer& probed) {
  auto workload = workload_of(name);
  workload.services[0].roles = {
      {.tags = {"primary"}, .probe = HttpProbe{probed.url("/" + name)}, .interval = 100ms}};
  return workload;
}

bool holds_role(const Syncer& syncer, const WorkloadId& workload) {
  return syncer.status(workload).at(0).roles.at(0).held;
}

std::size_t probes_of(const std::string& name, const StubServer& probed) {
  return std::ranges::count(probed.requests(), "/" + name, &http::Request::target);
}

/// Waits until the other workload has been probed this many more times.
void await_probes(const StubServer& probed, std::size_t more) {
  const auto wanted = probes_of("other", probed) + more;
  REQUIRE(eventually([&] { return probes_of("other", probed) >= wanted; }));
}

TEST_CASE("the syncer probes a role by itself, until its workload is removed") {
  mocks::FakeAgent fake;
  StubServer probed;
  Syncer syncer{fake.connect(), {.owner = "me"}};
  must(syncer.set(with_role("db", probed)));
  must(syncer.set(with_role("other", probed)));
  CHECK(eventually([&] { return holds_role(syncer, "db"); }));
  probed.reply_with({503});
  CHECK(eventually([&] { return !holds_role(syncer, "db"); }));

  syncer.remove("db");
  await_probes(probed, 2);
  const auto before = probes_of("db", probed);
  await_probes(probed, 3);
  CHECK(probes_of("db", probed) == before);
}

TEST_CASE("the syncer leaves a role to a program that reports it, even after an edit") {
  mocks::FakeAgent fake;
  const StubServer probed;
  Syncer syncer{fake.connect(), {.owner = "me"}};
  auto db = with_role("db", probed);
  must(syncer.set(db));
  must(syncer.set(with_role("other", probed)));
  must(syncer.update_role("db", "db", "primary", false, "a replica"));
  db.services[0].tags = {"edited"};
  must(syncer.set(db));
  await_probes(probed, 2);
  const auto before = probes_of("db", probed);
  await_probes(probed, 3);
  CHECK(probes_of("db", probed) == before);
  CHECK(syncer.status("db").at(0).roles.at(0).output == "a replica");
}

TEST_CASE("a syncer gives the IDs that it registers, and on an agent it has no writer") {
  mocks::FakeAgent fake;
  Syncer syncer{fake.connect(), {.owner = "me"}};
  set_and_wait(syncer, workload_of("web", {ttl_check("up")}));
  const auto web = syncer.services("web").at(0);
  CHECK(web.id == fake.services().at(0).id);
  CHECK(web.checks.at(0).id == fake.checks().at(0).id);
  CHECK(syncer.services("unknown").empty());
  CHECK_FALSE(syncer.writer().has_value());
}

TEST_CASE("the catalog's syncer refuses what the catalog cannot hold") {
  const StubServer absent{http::Reply{500}};
  const CatalogConfig catalog{{.address = absent.address()}};
  Syncer syncer{catalog, {.owner = "me", .lease = 15s}};
  CHECK(error_of(syncer.set(workload_of("web"))) == containing("has no node"));
  CHECK(error_of(syncer.set({"db", {{.name = "db", .node = ExternalNode{"rds", "192.0.2.1"}}}})) ==
        containing("cannot have a lease"));
}

REAL_CONSUL_TEST("a program registers and probes external services, and a standby takes over from it") {
  const RealConsul consul;
  StubServer probed;
  const auto on_node = [&](const char* node) {
    return Service{.name = "db",
                   .port = 5432,
                   .checks = {{.name = "up", .probe = HttpProbe{probed.url()}, .interval = 1s}},
                   .node = ExternalNode{node, "192.0.2.1"}};
  };
  const Workload databases{"databases", {on_node("rds-1"), on_node("rds-2")}};
  const auto is_passing_on = [&](const std::string& node) {
    return consul.get("/v1/health/service/db?passing").body.find(node) != std::string::npos;
  };

  std::optional<Syncer> first{std::in_place, CatalogConfig{consul.config()}, SyncOptions{.owner = "me"}};
  set_and_wait(*first, databases);
  CHECK(first->writer().value().is_this_process);
  CHECK(first->status().at(0).id == ServiceId{"rds-1/db"});
  CHECK(consul.get("/v1/catalog/node/rds-1").body == containing(R"("db":)"));
  CHECK(eventually([&] { return is_passing_on("rds-1") && is_passing_on("rds-2"); }));

  EventRecord events;
  Syncer second{CatalogConfig{consul.config()}, {.owner = "me", .on_event = events.sink()}};
  must(second.set(databases));
  REQUIRE(eventually([&] { return second.writer().value().writer.has_value(); }));
  CHECK_FALSE(second.writer().value().is_this_process);

  first.reset();
  probed.reply_with({503});
  CHECK(eventually([&] { return !is_passing_on("rds-1") && !is_passing_on("rds-2"); }));
  CHECK(second.writer().value().is_this_process);
  CHECK(eventually([&] { return events.count(Event::Kind::writer_changed) == 2; }));
}

}  // namespace
}  // namespace consul_sync::testing
