#include <fmt/format.h>

#include "e2e/cli_fixture.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

bool is_hashed_task_id(const std::string& id) {
  const std::string prefix = "_sync-task-";
  return id.size() == prefix.size() + 26 && id.starts_with(prefix) &&
         id.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567", prefix.size()) == std::string::npos;
}

Json last_body_sent(const CliFixture& cli) {
  auto requests = cli.proxy.requests();
  std::erase_if(requests, [](const auto& request) { return request.body.empty(); });
  REQUIRE_FALSE(requests.empty());
  return Json::parse(requests.back().body);
}

REAL_CONSUL_TEST("a job's service reaches the catalog, changes in place, and leaves") {
  CliFixture cli;
  const StubServer site;
  const auto job = contents_of(SOURCE_DIR "/examples/web.nomad.hcl");
  cli.dir.write("web.hcl", job);
  const Words apply{"apply",     "web.hcl", "--address",
                    "127.0.0.1", "--port",  fmt::format("http={}", site.port())};

  CHECK(cli.run_ok(apply).out == containing("1 added, 0 changed, 0 removed"));
  const auto listed = cli.get("/v1/catalog/service/web").at(0);
  const std::string id = listed["ServiceID"];
  CHECK(is_hashed_task_id(id));
  CHECK(listed["ServiceTags"] == Json{"urlprefix-shop.example.org:80/ redirect=302,https://shop.example.org",
                                      "urlprefix-shop.example.org:443/"});

  CHECK(cli.run_counted(apply).out == containing("No changes"));
  CHECK(cli.proxy.reads() == 2);
  CHECK(cli.proxy.writes() == 0);

  cli.dir.write("web.hcl", replaced(job, "=302", "=301"));
  cli.run_counted(apply);
  CHECK(cli.proxy.writes() == 1);
  CHECK(cli.services()[id]["Tags"][0].get<std::string>() == containing("redirect=301"));

  cli.run_ok({"purge", "web.hcl", "--yes"});
  CHECK(cli.services().empty());
  CHECK(cli.checks().empty());
  CHECK(cli.get("/v1/catalog/service/web").empty());
}

REAL_CONSUL_TEST(
    "N new services cost N writes and 4 reads on one connection, and --force writes each once more") {
  CliFixture cli;
  std::vector<Json> services(25);
  for (std::size_t i = 0; i < services.size(); ++i)
    services[i] = {{"name", fmt::format("s{}", i)}, {"check", ttl("passing")}};
  cli.dir.write("many.json", definitions(services));

  cli.run_counted({"apply", "many.json"});
  CHECK(cli.proxy.writes() == 25);
  CHECK(cli.proxy.reads() == 4);
  CHECK(cli.proxy.connections() == 1);
  CHECK(cli.services().size() == 25);

  cli.run_counted({"apply", "many.json", "--force"});
  CHECK(cli.proxy.writes() == 25);
}

REAL_CONSUL_TEST("what render prints is what apply sends") {
  CliFixture cli;
  cli.dir.write("web.hcl", job_with(R"(tags = ["a"])"));
  cli.run_counted({"apply", "web.hcl", "--port", "http=80"});
  const auto rendered = Json::parse(cli.run_ok({"render", "web.hcl", "--port", "http=80"}).out);
  CHECK(rendered == Json{{"services", {last_body_sent(cli)}}});
}

REAL_CONSUL_TEST("tags reach Consul byte for byte, and never the ID") {
  CliFixture cli;
  const Json tags{"urlprefix-a.example:80/ redirect=302,https://a.example//x/../y", "100% ?q=1#top, and more",
                  "größe 服务 خدمة", "[a,b]", std::string(10'000, 'x')};
  cli.dir.write("web.hcl", job_with("tags = " + tags.dump()));
  cli.run_ok({"apply", "web.hcl", "--port", "http=80"});
  const auto listed = cli.get("/v1/catalog/service/web").at(0);
  CHECK(listed["ServiceTags"] == tags);
  CHECK(is_hashed_task_id(listed["ServiceID"]));
  cli.run_ok({"purge", "web.hcl", "--yes"});
  CHECK(cli.services().empty());
}

REAL_CONSUL_TEST("what the agent adds to a service is no reason to write it again") {
  CliFixture cli;
  const Json sidecar{{"port", free_port()},
                     {"proxy", {{"upstreams", {{{"destination_name", "db"}, {"local_bind_port", 9191}}}}}}};
  cli.dir.write(
      "s.json",
      definitions({{{"name", "bare"}, {"namespace", "default"}},
                   {{"name", "four"}, {"address", "192.0.2.1"}, {"port", 80}},
                   {{"name", "six"}, {"address", "2001:db8::1"}, {"port", 80}},
                   {{"name", "meshed"}, {"port", 80}, {"connect", {{"sidecar_service", sidecar}}}}}));
  cli.run_ok({"apply", "s.json"});
  CHECK(cli.service_names() == Names{"bare", "four", "meshed", "meshed-sidecar-proxy", "six"});
  cli.run_counted({"apply", "s.json"});
  CHECK(cli.proxy.writes() == 0);
}

REAL_CONSUL_TEST("an IPv6 address is bare in the service and bracketed in its checks") {
  CliFixture cli;
  const int port = free_port();
  cli.dir.write("web.hcl", job_with("check {\ntype = \"tcp\"\ninterval = \"1h\"\ntimeout = \"1s\"\n}"));
  cli.run_counted({"apply", "web.hcl", "--address", "::1", "--port", fmt::format("http={}", port)});
  CHECK(cli.services().front()["Address"] == "::1");
  CHECK(last_body_sent(cli)["Checks"][0]["TCP"] == fmt::format("[::1]:{}", port));
}

REAL_CONSUL_TEST("a service dropped from the input goes, and the others are not written") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "stays"}}, {{"name", "goes"}}}));
  cli.run_ok({"apply", "s.json"});
  cli.dir.write("s.json", definitions({{{"name", "stays"}}}));

  cli.run_ok({"apply", "s.json", "--no-prune"});
  CHECK(cli.service_names() == Names{"goes", "stays"});
  cli.run_counted({"apply", "s.json"});
  CHECK(cli.service_names() == Names{"stays"});
  CHECK(cli.proxy.writes() == 1);
}

REAL_CONSUL_TEST("a bad input removes nothing, while the good ones go ahead") {
  CliFixture cli;
  cli.dir.write("d/a.json", definitions({{{"name", "a"}}, {{"name", "dropped"}}}));
  cli.dir.write("d/b.hcl", R"(service { name = "b" })");
  const Words apply{"apply", "d", "--owner", "me"};
  cli.run_ok(apply);

  cli.dir.write("d/a.json", definitions({{{"name", "a"}}, {{"name", "new"}}}));
  for (const auto* broken : {R"(service { name = "b)", ""}) {
    CAPTURE(broken);
    cli.dir.write("d/b.hcl", broken);
    const auto applied = cli.run(apply);
    CHECK(applied.status == 3);
    CHECK(applied.err == containing("b.hcl"));
    CHECK(cli.service_names() == Names{"a", "b", "dropped", "new"});
  }
  CHECK(cli.run({"apply", "d/a.json", "d/missing.hcl", "--owner", "me"}).status == 3);
  CHECK(cli.run({"plan", "d", "--owner", "me", "--detailed-exitcode"}).status == 3);
  CHECK(cli.service_names() == Names{"a", "b", "dropped", "new"});
}

REAL_CONSUL_TEST("an empty directory removes the owner's services only with --allow-empty") {
  CliFixture cli;
  CHECK(cli.run({"apply", "-", "--owner", "me"}, R"(service { name = "a" })").status == 0);
  cli.dir.write("empty/notes.txt", "");
  const auto refused = cli.run({"apply", "empty", "--owner", "me"});
  CHECK(refused.status == 3);
  CHECK(refused.err == containing("--allow-empty"));
  CHECK(cli.service_names() == Names{"a"});
  cli.run_ok({"apply", "empty", "--owner", "me", "--allow-empty"});
  CHECK(cli.services().empty());
}

REAL_CONSUL_TEST("apply warns that a reference stays in a tag") {
  CliFixture cli;
  cli.dir.write("web.hcl", job_with(R"(tags = ["${meta.typo}"])"));
  const auto applied = cli.run_ok({"apply", "web.hcl", "--port", "http=80"});
  CHECK(applied.err == containing("meta.typo"));
  CHECK(cli.services().front()["Tags"] == Json{"${meta.typo}"});
}

REAL_CONSUL_TEST("plan shows old and new values, writes nothing, and can say so in its status") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"port", 80}}, {{"name", "old"}}}));
  cli.run_ok({"apply", "s.json"});
  CHECK(cli.run({"plan", "s.json", "--detailed-exitcode"}).status == 0);

  cli.dir.write("s.json", definitions({{{"name", "web"}, {"port", 81}}, {{"name", "new"}}}));
  const auto planned = cli.run_counted({"plan", "s.json"});
  CHECK(cli.proxy.writes() == 0);
  CHECK(planned.out == containing("~ port = 80 -> 81"));
  CHECK(planned.out == containing("Plan: 1 to add, 1 to change, 1 to remove."));
  CHECK(cli.run({"plan", "s.json", "--detailed-exitcode"}).status == 2);

  auto expected = Json::parse(R"({"unchanged": 0, "actions": [
    {"action": "register", "id": "new", "name": "new", "changes": []},
    {"action": "update", "id": "web", "name": "web", "changes": [{"field": "port", "before": 80, "after": 81}]},
    {"action": "remove", "id": "old", "name": "old", "changes": []}]})");
  for (auto& action : expected["actions"]) action["owner"] = "file:" + cli.dir / "s.json";
  CHECK(Json::parse(cli.run_ok({"plan", "s.json", "--json"}).out) == expected);
  for (auto& action : expected["actions"]) action["result"] = "done";
  CHECK(Json::parse(cli.run_ok({"apply", "s.json", "--json"}).out) == expected);
}

REAL_CONSUL_TEST("colour and progress are for a terminal only") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  CHECK_FALSE(has(cli.run_ok({"plan", "s.json"}).out, "\x1b"));
  CHECK(cli.on_terminal("consul-sync plan s.json") == containing("\x1b[32m+ register"));
  CHECK(cli.on_terminal("NO_COLOR=1 consul-sync plan s.json") == containing("+ register \"a\"\r\n"));
  CHECK(cli.on_terminal("consul-sync apply s.json") == containing("Applying 2 of 2"));
  CHECK(cli.run_ok({"apply", "s.json", "--force"}).err.empty());
}

REAL_CONSUL_TEST("an apply whose output cannot be written still finishes, and then fails") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  const auto applied = cli.shell("consul-sync apply s.json >/dev/full");
  CHECK(applied.status == 1);
  CHECK(applied.err == containing("cannot write to standard output"));
  CHECK(cli.service_names() == Names{"a", "b"});
}

}  // namespace
}  // namespace consul_sync::testing
