#include <filesystem>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("two owners share an agent, and neither touches the other's services") {
  CliFixture cli;
  cli.dir.write("web.hcl", job_with(""));
  cli.put("/v1/agent/service/register", {{"Name", "unowned"}});
  cli.run_ok({"apply", "web.hcl", "--port", "http=81", "--owner", "one"});
  cli.env["CONSUL_SYNC_OWNER"] = "two";
  cli.run_ok({"apply", "web.hcl", "--port", "http=82"});
  CHECK(cli.service_names() == Names{"unowned", "web", "web"});

  CHECK(cli.run_ok({"purge", "--id", "web", "--yes"}).err == containing("has such a name"));
  cli.run_ok({"purge", "--yes"});
  CHECK(cli.service_names() == Names{"unowned", "web"});
  CHECK(cli.get("/v1/catalog/service/web").at(0)["ServicePort"] == 81);
}

REAL_CONSUL_TEST("another owner's ID is a conflict, which only --adopt-from ends") {
  CliFixture cli;
  cli.dir.write("theirs.json", definitions({{{"name", "web"}, {"port", 1}}, {{"name", "left-over"}}}));
  cli.dir.write("ours.json", definitions({{{"name", "web"}, {"port", 2}}, {{"name", "api"}}}));
  cli.run_ok({"apply", "theirs.json", "--owner", "them"});

  const auto planned = cli.run({"plan", "ours.json"});
  CHECK(planned.status == 1);
  CHECK(planned.out == containing(R"(! conflict "web")"));
  const auto applied = cli.run({"apply", "ours.json", "--adopt"});
  CHECK(applied.status == 1);
  CHECK(applied.err == containing(R"(belongs to owner "them")"));
  CHECK(cli.service_names() == Names{"api", "left-over", "web"});
  CHECK(cli.services()["web"]["Port"] == 1);
  CHECK(cli.causes("web", {"ours.json"}) == Words{"conflict"});

  cli.run_ok({"apply", "ours.json", "--adopt-from", "them"});
  CHECK(cli.service_names() == Names{"api", "web"});
  CHECK(cli.services()["web"]["Port"] == 2);
}

REAL_CONSUL_TEST("a check ID that another service holds is not taken from it") {
  CliFixture cli;
  cli.put("/v1/agent/service/register",
          {{"Name", "theirs"}, {"Check", {{"CheckID", "alive"}, {"TTL", "1h"}}}});
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", {{"id", "alive"}, {"ttl", "1h"}}}}}));
  CHECK(cli.run({"apply", "s.json"}).status == 1);
  CHECK(cli.checks()["alive"]["ServiceID"] == "theirs");
}

REAL_CONSUL_TEST("a service from Consul's config directory is adopted, and a reload too early is explained") {
  // An agent with no data directory forgets at a reload all that was registered over HTTP.
  CliFixture cli{{.data_dir = true}};
  const auto file = definitions({{{"name", "web"}, {"check", ttl("passing")}}});
  cli.dir.write("web.json", file);
  const auto original = cli.consul.dir().write("config/web.json", file);
  cli.put("/v1/agent/reload");
  cli.run_ok({"apply", "web.json", "--adopt"});

  cli.put("/v1/agent/reload");
  const auto stripped = cli.run({"apply", "web.json"});
  CHECK(stripped.status == 1);
  CHECK(stripped.err == containing("`consul reload` stripped its owner"));

  cli.run_ok({"apply", "web.json", "--adopt"});
  std::filesystem::remove(original);
  cli.put("/v1/agent/reload");
  CHECK(cli.run_ok({"apply", "web.json"}).out == containing("No changes"));
  CHECK(cli.services()["web"]["Meta"].contains("sync-owner"));
}

REAL_CONSUL_TEST("maint touches only consul-sync's services, and only the owner's where one is given") {
  CliFixture cli;
  cli.dir.write("web.hcl", job_with(""));
  cli.run_ok({"apply", "web.hcl", "--port", "http=81", "--owner", "one"});
  cli.run_ok({"apply", "web.hcl", "--port", "http=82", "--owner", "two"});
  cli.put("/v1/agent/service/register", {{"Name", "web"}, {"ID", "unowned"}});

  cli.run_ok({"maint", "enable", "web", "--owner", "one", "--reason", "50% off & #1?"});
  CHECK(cli.passing("web") == 2);
  CHECK(cli.checks().front()["Notes"] == "50% off & #1?");
  CHECK(Json::parse(cli.run_ok({"maint", "enable", "web", "--json"}).out)["actions"].size() == 2);
  CHECK(cli.get("/v1/health/service/web?passing").at(0)["Service"]["ID"] == "unowned");
  cli.run_ok({"maint", "disable", "web"});
  CHECK(cli.passing("web") == 3);

  const auto mistyped = cli.run({"maint", "enable", "wbe"});
  CHECK(mistyped.status == 1);
  CHECK(mistyped.err == containing(R"(did you mean "web"?)"));
  CHECK(cli.run({"maint", "enable", "unowned"}).err == containing("not consul-sync's"));
  CHECK(cli.checks().empty());
}

}  // namespace
}  // namespace consul_sync::testing
