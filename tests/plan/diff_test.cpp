#include "plan/planning.h"

namespace consul_sync::testing {
namespace {

using Changes = std::vector<FieldChange>;

Update update_for(const Service& wanted, const Observed& observed) {
  const auto made = plan_for({wanted}, observed);
  REQUIRE(outline(made) == "~");
  return std::get<Update>(made.actions[0]);
}

TEST_CASE("an update names the fields that differ, with both values") {
  const auto observed =
      agent_with({{.name = "web", .port = 80, .tags = {"a"}, .meta = {{"old", "1"}, {"v", "1"}}}});
  const auto update = update_for(
      {.name = "web", .port = 81, .tags = {"a", "b"}, .meta = {{"v", "2"}}, .weights = {3, 1}}, observed);
  CHECK(update.declaration_changed);
  CHECK(update.changes == Changes{{"port", std::int64_t{80}, std::int64_t{81}},
                                  {"tags", Tags{"a"}, Tags{"a", "b"}},
                                  {"meta.v", std::string{"1"}, std::string{"2"}},
                                  {"meta.old", std::string{"1"}, {}},
                                  {"weights.passing", std::int64_t{1}, std::int64_t{3}}});
}

TEST_CASE("what Consul adds is no difference, and what someone else changed is") {
  const Service service{.name = "web", .port = 80, .address = "10.0.0.1", .checks = {ttl_check("up")}};
  auto observed = agent_with({service});
  auto registered = *observed.find(id_of(service));
  registered.tagged_addresses = {{"lan_ipv4", {"10.0.0.1", 80}}, {"consul-virtual", {"240.0.0.1", 80}}};
  registered.meta["sync-from-a-later-release"] = "1";
  observed.put(registered);
  observed.put(CheckState{.id = "another-tool", .service = registered.id});
  observed.put(CheckState{.id = maintenance_check_id(registered.id), .service = registered.id});
  CHECK(plan_for({service}, observed).unchanged == 1);

  registered.tags = {"meddled"};
  observed.put(registered);
  const auto update = update_for(service, observed);
  CHECK_FALSE(update.declaration_changed);
  CHECK(update.changes == Changes{{"tags", Tags{"meddled"}, Tags{}}});
  CHECK(update.stale_checks.empty());
}

TEST_CASE("an edit of a check's settings shows in the digest alone") {
  Service service{.name = "web", .checks = {tcp_check("up")}};
  const auto observed = agent_with({service});
  service.checks[0].interval *= 2;
  const auto update = update_for(service, observed);
  CHECK(update.declaration_changed);
  CHECK(update.changes.empty());
}

TEST_CASE("with tag override, only an edit of the declared tags sets them") {
  Service service{.name = "web", .tags = {"ours"}, .enable_tag_override = true};
  auto observed = agent_with({service});
  auto registered = *observed.find(id_of(service));
  registered.tags = {"theirs"};
  observed.put(registered);
  CHECK(outline(plan_for({service}, observed)).empty());

  service.meta = {{"v", "2"}};
  CHECK(update_for(service, observed).keep_catalog_tags == std::vector{registered.id});
  CHECK(update_for(service, observed).service.tags == Tags{"theirs"});
  service.tags = {"new"};
  CHECK(update_for(service, observed).keep_catalog_tags.empty());
  CHECK(update_for(service, observed).service.tags == Tags{"new"});
}

TEST_CASE("a missing check and a missing sidecar each have a kind of their own") {
  const Service service{.name = "web", .checks = {ttl_check("up")}, .sidecar = Service{}};
  auto observed = agent_with({service});
  observed.erase_check(observed.checks_of(id_of(service)).front().id);
  const auto changes = update_for(service, observed).changes;
  REQUIRE(changes.size() == 2);
  CHECK(changes[0].kind == FieldChange::Kind::checks);
  CHECK(changes[1].kind == FieldChange::Kind::missing_sidecar);
}

TEST_CASE("a service with named ports is found at its default port") {
  const Observed observed{{{.name = "web", .port = 80, .id = "old"}}, {}};
  CHECK(observed.at_endpoint_of({.name = "web", .ports = {{"admin", 81}, {"http", 80, true}}}).size() == 1);
  CHECK(observed.at_endpoint_of({.name = "web", .ports = {{"admin", 81, true}, {"http", 80}}}).empty());
}

}  // namespace
}  // namespace consul_sync::testing
