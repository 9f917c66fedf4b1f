#include <filesystem>

#include "e2e/bench.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("two owners share an agent, and neither touches the other's services") {
  Bench bench;
  bench.dir.write("web.hcl", job_with(""));
  bench.put("/v1/agent/service/register", {{"Name", "unowned"}});
  bench.ok({"apply", "web.hcl", "--port", "http=81", "--owner", "one"});
  bench.env["CONSUL_SYNC_OWNER"] = "two";
  bench.ok({"apply", "web.hcl", "--port", "http=82"});
  CHECK(bench.names() == Words{"unowned", "web", "web"});

  CHECK(bench.ok({"purge", "--id", "web", "--yes"}).err == containing("has such a name"));
  bench.ok({"purge", "--yes"});
  CHECK(bench.names() == Words{"unowned", "web"});
  CHECK(bench.get("/v1/catalog/service/web").at(0)["ServicePort"] == 81);
}

REAL_CONSUL_TEST("another owner's ID is a conflict, which only --adopt-from ends") {
  Bench bench;
  bench.dir.write("theirs.json", definitions({{{"name", "web"}, {"port", 1}}, {{"name", "left-over"}}}));
  bench.dir.write("ours.json", definitions({{{"name", "web"}, {"port", 2}}, {{"name", "api"}}}));
  bench.ok({"apply", "theirs.json", "--owner", "them"});

  const auto planned = bench.run({"plan", "ours.json"});
  CHECK(planned.status == 1);
  CHECK(planned.out == containing(R"(! conflict "web")"));
  const auto applied = bench.run({"apply", "ours.json", "--adopt"});
  CHECK(applied.status == 1);
  CHECK(applied.err == containing(R"(belongs to owner "them")"));
  CHECK(bench.names() == Words{"api", "left-over", "web"});
  CHECK(bench.services()["web"]["Port"] == 1);
  CHECK(bench.causes("web", {"ours.json"}) == Words{"conflict"});

  bench.ok({"apply", "ours.json", "--adopt-from", "them"});
  CHECK(bench.names() == Words{"api", "web"});
  CHECK(bench.services()["web"]["Port"] == 2);
}

REAL_CONSUL_TEST("a check ID that another service holds is not taken from it") {
  Bench bench;
  bench.put("/v1/agent/service/register",
            {{"Name", "theirs"}, {"Check", {{"CheckID", "alive"}, {"TTL", "1h"}}}});
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"check", {{"id", "alive"}, {"ttl", "1h"}}}}}));
  CHECK(bench.run({"apply", "s.json"}).status == 1);
  CHECK(bench.checks()["alive"]["ServiceID"] == "theirs");
}

REAL_CONSUL_TEST("a service from Consul's config directory is adopted, and a reload too early is explained") {
  // An agent with no data directory forgets at a reload all that was registered over HTTP.
  Bench bench{{.data_dir = true}};
  const auto file = definitions({{{"name", "web"}, {"check", ttl("passing")}}});
  bench.dir.write("web.json", file);
  const auto original = bench.consul.dir().write("config/web.json", file);
  bench.put("/v1/agent/reload");
  bench.ok({"apply", "web.json", "--adopt"});

  bench.put("/v1/agent/reload");
  const auto stripped = bench.run({"apply", "web.json"});
  CHECK(stripped.status == 1);
  CHECK(stripped.err == containing("`consul reload` stripped our marks"));

  bench.ok({"apply", "web.json", "--adopt"});
  std::filesystem::remove(original);
  bench.put("/v1/agent/reload");
  CHECK(bench.ok({"apply", "web.json"}).out == containing("No changes"));
  CHECK(bench.services()["web"]["Meta"].contains("sync-owner"));
}

REAL_CONSUL_TEST("maint touches only consul-sync's services, and only the owner's where one is given") {
  Bench bench;
  bench.dir.write("web.hcl", job_with(""));
  bench.ok({"apply", "web.hcl", "--port", "http=81", "--owner", "one"});
  bench.ok({"apply", "web.hcl", "--port", "http=82", "--owner", "two"});
  bench.put("/v1/agent/service/register", {{"Name", "web"}, {"ID", "unowned"}});

  bench.ok({"maint", "enable", "web", "--owner", "one", "--reason", "50% off & #1?"});
  CHECK(bench.passing("web") == 2);
  CHECK(bench.checks().front()["Notes"] == "50% off & #1?");
  CHECK(Json::parse(bench.ok({"maint", "enable", "web", "--json"}).out)["actions"].size() == 2);
  CHECK(bench.get("/v1/health/service/web?passing").at(0)["Service"]["ID"] == "unowned");
  bench.ok({"maint", "disable", "web"});
  CHECK(bench.passing("web") == 3);

  const auto mistyped = bench.run({"maint", "enable", "wbe"});
  CHECK(mistyped.status == 1);
  CHECK(mistyped.err == containing(R"(did you mean "web"?)"));
  CHECK(bench.run({"maint", "enable", "unowned"}).err == containing("not consul-sync's"));
  CHECK(bench.checks().empty());
}

}  // namespace
}  // namespace consul_sync::testing
