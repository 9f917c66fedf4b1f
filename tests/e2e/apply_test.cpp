#include <fmt/format.h>

#include "e2e/bench.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

bool is_hashed_task_id(const std::string& id) {
  const std::string prefix = "_sync-task-";
  return id.size() == prefix.size() + 26 && id.starts_with(prefix) &&
         id.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567", prefix.size()) == std::string::npos;
}

REAL_CONSUL_TEST("a job's service reaches the catalog, changes in place, and leaves") {
  Bench bench;
  const StubServer site;
  const auto job = contents_of(SOURCE_DIR "/examples/web.nomad.hcl");
  bench.dir.write("web.hcl", job);
  const Words apply{"apply",     "web.hcl", "--address",
                    "127.0.0.1", "--port",  fmt::format("http={}", site.port())};

  CHECK(bench.ok(apply).out == containing("1 added, 0 changed, 0 removed"));
  const auto listed = bench.get("/v1/catalog/service/web").at(0);
  const std::string id = listed["ServiceID"];
  CHECK(is_hashed_task_id(id));
  CHECK(listed["ServiceTags"] == Json{"urlprefix-shop.example.org:80/ redirect=302,https://shop.example.org",
                                      "urlprefix-shop.example.org:443/"});

  CHECK(bench.counted(apply).out == containing("No changes"));
  CHECK(bench.proxy.reads() == 2);
  CHECK(bench.proxy.writes() == 0);

  bench.dir.write("web.hcl", replaced(job, "=302", "=301"));
  bench.counted(apply);
  CHECK(bench.proxy.writes() == 1);
  CHECK(bench.services()[id]["Tags"][0].get<std::string>() == containing("redirect=301"));

  bench.ok({"purge", "web.hcl", "--yes"});
  CHECK(bench.services().empty());
  CHECK(bench.checks().empty());
  CHECK(bench.get("/v1/catalog/service/web").empty());
}

REAL_CONSUL_TEST("N new services cost N+2 requests on one connection, and --force writes each once more") {
  Bench bench;
  std::vector<Json> services(25);
  for (std::size_t i = 0; i < services.size(); ++i)
    services[i] = {{"name", fmt::format("s{}", i)}, {"check", ttl("passing")}};
  bench.dir.write("many.json", definitions(services));

  bench.counted({"apply", "many.json"});
  CHECK(bench.proxy.requests().size() == 27);
  CHECK(bench.proxy.connections() == 1);
  CHECK(bench.services().size() == 25);

  bench.counted({"apply", "many.json", "--force"});
  CHECK(bench.proxy.writes() == 25);
}

REAL_CONSUL_TEST("what render prints is what apply sends") {
  Bench bench;
  bench.dir.write("web.hcl", job_with(R"(tags = ["a"])"));
  bench.counted({"apply", "web.hcl", "--port", "http=80"});
  const auto rendered = Json::parse(bench.ok({"render", "web.hcl", "--port", "http=80"}).out);
  CHECK(rendered == Json{{"services", {Json::parse(bench.proxy.requests().back().body)}}});
}

REAL_CONSUL_TEST("tags reach Consul byte for byte, and never the ID") {
  Bench bench;
  const Json tags{"urlprefix-a.example:80/ redirect=302,https://a.example//x/../y", "100% ?q=1#top, and more",
                  "größe 服务 خدمة", "[a,b]", std::string(10'000, 'x')};
  bench.dir.write("web.hcl", job_with("tags = " + tags.dump()));
  bench.ok({"apply", "web.hcl", "--port", "http=80"});
  const auto listed = bench.get("/v1/catalog/service/web").at(0);
  CHECK(listed["ServiceTags"] == tags);
  CHECK(is_hashed_task_id(listed["ServiceID"]));
  bench.ok({"purge", "web.hcl", "--yes"});
  CHECK(bench.services().empty());
}

REAL_CONSUL_TEST("what the agent adds to a service is no reason to write it again") {
  Bench bench;
  const Json sidecar{{"port", free_port()},
                     {"proxy", {{"upstreams", {{{"destination_name", "db"}, {"local_bind_port", 9191}}}}}}};
  bench.dir.write(
      "s.json",
      definitions({{{"name", "bare"}, {"namespace", "default"}},
                   {{"name", "four"}, {"address", "192.0.2.1"}, {"port", 80}},
                   {{"name", "six"}, {"address", "2001:db8::1"}, {"port", 80}},
                   {{"name", "meshed"}, {"port", 80}, {"connect", {{"sidecar_service", sidecar}}}}}));
  bench.ok({"apply", "s.json"});
  CHECK(bench.names() == Words{"bare", "four", "meshed", "meshed-sidecar-proxy", "six"});
  bench.counted({"apply", "s.json"});
  CHECK(bench.proxy.writes() == 0);
}

REAL_CONSUL_TEST("an IPv6 address is bare in the service and bracketed in its checks") {
  Bench bench;
  const int port = free_port();
  bench.dir.write("web.hcl", job_with("check {\ntype = \"tcp\"\ninterval = \"1h\"\ntimeout = \"1s\"\n}"));
  bench.counted({"apply", "web.hcl", "--address", "::1", "--port", fmt::format("http={}", port)});
  CHECK(bench.services().front()["Address"] == "::1");
  CHECK(Json::parse(bench.proxy.requests().back().body)["Checks"][0]["TCP"] == fmt::format("[::1]:{}", port));
}

REAL_CONSUL_TEST("a service dropped from the input goes, and the others are not written") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "stays"}}, {{"name", "goes"}}}));
  bench.ok({"apply", "s.json"});
  bench.dir.write("s.json", definitions({{{"name", "stays"}}}));

  bench.ok({"apply", "s.json", "--no-prune"});
  CHECK(bench.names() == Words{"goes", "stays"});
  bench.counted({"apply", "s.json"});
  CHECK(bench.names() == Words{"stays"});
  CHECK(bench.proxy.writes() == 1);
}

REAL_CONSUL_TEST("a bad input removes nothing, while the good ones go ahead") {
  Bench bench;
  bench.dir.write("d/a.json", definitions({{{"name", "a"}}, {{"name", "dropped"}}}));
  bench.dir.write("d/b.hcl", R"(service { name = "b" })");
  const Words apply{"apply", "d", "--owner", "me"};
  bench.ok(apply);

  bench.dir.write("d/a.json", definitions({{{"name", "a"}}, {{"name", "new"}}}));
  for (const auto* broken : {R"(service { name = "b)", ""}) {
    CAPTURE(broken);
    bench.dir.write("d/b.hcl", broken);
    const auto applied = bench.run(apply);
    CHECK(applied.status == 3);
    CHECK(applied.err == containing("b.hcl"));
    CHECK(bench.names() == Words{"a", "b", "dropped", "new"});
  }
  CHECK(bench.run({"apply", "d/a.json", "d/missing.hcl", "--owner", "me"}).status == 3);
  CHECK(bench.run({"plan", "d", "--owner", "me", "--detailed-exitcode"}).status == 3);
  CHECK(bench.names() == Words{"a", "b", "dropped", "new"});
}

REAL_CONSUL_TEST("an empty directory removes the owner's services only with --allow-empty") {
  Bench bench;
  CHECK(bench.run({"apply", "-", "--owner", "me"}, R"(service { name = "a" })").status == 0);
  bench.dir.write("empty/notes.txt", "");
  const auto refused = bench.run({"apply", "empty", "--owner", "me"});
  CHECK(refused.status == 3);
  CHECK(refused.err == containing("--allow-empty"));
  CHECK(bench.names() == Words{"a"});
  bench.ok({"apply", "empty", "--owner", "me", "--allow-empty"});
  CHECK(bench.services().empty());
}

REAL_CONSUL_TEST("apply warns that a job's script check will not run, and that a reference stays literal") {
  Bench bench;
  bench.dir.write("web.hcl", job_with(R"(tags = ["${meta.typo}"]
    check {
      name     = "disk"
      type     = "script"
      command  = "/bin/true"
      interval = "10s"
      timeout  = "1s"
    })"));
  const auto applied = bench.ok({"apply", "web.hcl", "--port", "http=80"});
  CHECK(applied.err == containing(R"(does not run the script check "disk")"));
  CHECK(applied.err == containing("meta.typo"));
  CHECK(bench.services().front()["Tags"] == Json{"${meta.typo}"});
}

REAL_CONSUL_TEST("plan shows old and new values, writes nothing, and can say so in its status") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"port", 80}}, {{"name", "old"}}}));
  bench.ok({"apply", "s.json"});
  CHECK(bench.run({"plan", "s.json", "--detailed-exitcode"}).status == 0);

  bench.dir.write("s.json", definitions({{{"name", "web"}, {"port", 81}}, {{"name", "new"}}}));
  const auto planned = bench.counted({"plan", "s.json"});
  CHECK(bench.proxy.writes() == 0);
  CHECK(planned.out == containing("~ port = 80 -> 81"));
  CHECK(planned.out == containing("Plan: 1 to add, 1 to change, 1 to remove."));
  CHECK(bench.run({"plan", "s.json", "--detailed-exitcode"}).status == 2);

  auto expected = Json::parse(R"({"unchanged": 0, "actions": [
    {"action": "register", "id": "new", "name": "new", "changes": []},
    {"action": "update", "id": "web", "name": "web", "changes": [{"field": "port", "before": 80, "after": 81}]},
    {"action": "remove", "id": "old", "name": "old", "changes": []}]})");
  for (auto& action : expected["actions"]) action["owner"] = "file:" + bench.dir / "s.json";
  CHECK(Json::parse(bench.ok({"plan", "s.json", "--json"}).out) == expected);
  for (auto& action : expected["actions"]) action["result"] = "done";
  CHECK(Json::parse(bench.ok({"apply", "s.json", "--json"}).out) == expected);
}

REAL_CONSUL_TEST("colour and progress are for a terminal only") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  CHECK_FALSE(has(bench.ok({"plan", "s.json"}).out, "\x1b"));
  CHECK(bench.on_terminal("consul-sync plan s.json") == containing("\x1b[32m+ register"));
  CHECK(bench.on_terminal("NO_COLOR=1 consul-sync plan s.json") == containing("+ register \"a\"\r\n"));
  CHECK(bench.on_terminal("consul-sync apply s.json") == containing("Applying 2 of 2"));
  CHECK(bench.ok({"apply", "s.json", "--force"}).err.empty());
}

REAL_CONSUL_TEST("an apply whose output cannot be written still finishes, and then fails") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  const auto applied = bench.shell("consul-sync apply s.json >/dev/full");
  CHECK(applied.status == 1);
  CHECK(applied.err == containing("cannot write to standard output"));
  CHECK(bench.names() == Words{"a", "b"});
}

}  // namespace
}  // namespace consul_sync::testing
