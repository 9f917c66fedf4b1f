#include <filesystem>

#include "e2e/desk.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("two owners share an agent, and neither touches the other's services") {
  ConsulDesk desk;
  desk.dir.write("web.hcl", job_with(""));
  desk.put("/v1/agent/service/register", {{"Name", "unowned"}});
  desk.ok({"apply", "web.hcl", "--port", "http=81", "--owner", "one"});
  desk.env["CONSUL_SYNC_OWNER"] = "two";
  desk.ok({"apply", "web.hcl", "--port", "http=82"});
  CHECK(desk.names() == Words{"unowned", "web", "web"});

  CHECK(desk.ok({"purge", "--id", "web", "--yes"}).err == containing("has such a name"));
  desk.ok({"purge", "--yes"});
  CHECK(desk.names() == Words{"unowned", "web"});
  CHECK(desk.get("/v1/catalog/service/web").at(0)["ServicePort"] == 81);
}

REAL_CONSUL_TEST("another owner's ID is a conflict, which only --adopt-from ends") {
  ConsulDesk desk;
  desk.dir.write("theirs.json", definitions({{{"name", "web"}, {"port", 1}}, {{"name", "left-over"}}}));
  desk.dir.write("ours.json", definitions({{{"name", "web"}, {"port", 2}}, {{"name", "api"}}}));
  desk.ok({"apply", "theirs.json", "--owner", "them"});

  const auto planned = desk.run({"plan", "ours.json"});
  CHECK(planned.status == 1);
  CHECK(planned.out == containing(R"(! conflict "web")"));
  const auto applied = desk.run({"apply", "ours.json", "--adopt"});
  CHECK(applied.status == 1);
  CHECK(applied.err == containing(R"(belongs to owner "them")"));
  CHECK(desk.names() == Words{"api", "left-over", "web"});
  CHECK(desk.services()["web"]["Port"] == 1);
  CHECK(desk.causes("web", {"ours.json"}) == Words{"conflict"});

  desk.ok({"apply", "ours.json", "--adopt-from", "them"});
  CHECK(desk.names() == Words{"api", "web"});
  CHECK(desk.services()["web"]["Port"] == 2);
}

REAL_CONSUL_TEST("a check ID that another service holds is not taken from it") {
  ConsulDesk desk;
  desk.put("/v1/agent/service/register",
           {{"Name", "theirs"}, {"Check", {{"CheckID", "alive"}, {"TTL", "1h"}}}});
  desk.dir.write("s.json", definitions({{{"name", "web"}, {"check", {{"id", "alive"}, {"ttl", "1h"}}}}}));
  CHECK(desk.run({"apply", "s.json"}).status == 1);
  CHECK(desk.checks()["alive"]["ServiceID"] == "theirs");
}

REAL_CONSUL_TEST("a service from Consul's config directory is adopted, and a reload too early is explained") {
  // An agent with no data directory forgets at a reload all that was registered over HTTP.
  ConsulDesk desk{{.data_dir = true}};
  const auto file = definitions({{{"name", "web"}, {"check", ttl("passing")}}});
  desk.dir.write("web.json", file);
  const auto original = desk.consul.dir().write("config/web.json", file);
  desk.put("/v1/agent/reload");
  desk.ok({"apply", "web.json", "--adopt"});

  desk.put("/v1/agent/reload");
  const auto stripped = desk.run({"apply", "web.json"});
  CHECK(stripped.status == 1);
  CHECK(stripped.err == containing("`consul reload` stripped our marks"));

  desk.ok({"apply", "web.json", "--adopt"});
  std::filesystem::remove(original);
  desk.put("/v1/agent/reload");
  CHECK(desk.ok({"apply", "web.json"}).out == containing("No changes"));
  CHECK(desk.services()["web"]["Meta"].contains("sync-owner"));
}

REAL_CONSUL_TEST("maint touches only consul-sync's services, and only the owner's where one is given") {
  ConsulDesk desk;
  desk.dir.write("web.hcl", job_with(""));
  desk.ok({"apply", "web.hcl", "--port", "http=81", "--owner", "one"});
  desk.ok({"apply", "web.hcl", "--port", "http=82", "--owner", "two"});
  desk.put("/v1/agent/service/register", {{"Name", "web"}, {"ID", "unowned"}});

  desk.ok({"maint", "enable", "web", "--owner", "one", "--reason", "50% off & #1?"});
  CHECK(desk.passing("web") == 2);
  CHECK(desk.checks().front()["Notes"] == "50% off & #1?");
  CHECK(Json::parse(desk.ok({"maint", "enable", "web", "--json"}).out)["actions"].size() == 2);
  CHECK(desk.get("/v1/health/service/web?passing").at(0)["Service"]["ID"] == "unowned");
  desk.ok({"maint", "disable", "web"});
  CHECK(desk.passing("web") == 3);

  const auto mistyped = desk.run({"maint", "enable", "wbe"});
  CHECK(mistyped.status == 1);
  CHECK(mistyped.err == containing(R"(did you mean "web"?)"));
  CHECK(desk.run({"maint", "enable", "unowned"}).err == containing("not consul-sync's"));
  CHECK(desk.checks().empty());
}

}  // namespace
}  // namespace consul_sync::testing
