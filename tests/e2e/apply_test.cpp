#include <fmt/format.h>

#include "e2e/desk.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

bool is_hashed_task_id(const std::string& id) {
  const std::string prefix = "_sync-task-";
  return id.size() == prefix.size() + 26 && id.starts_with(prefix) &&
         id.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567", prefix.size()) == std::string::npos;
}

REAL_CONSUL_TEST("a job's service reaches the catalog, changes in place, and leaves") {
  ConsulDesk desk;
  const StubServer site;
  const auto job = contents_of(SOURCE_DIR "/examples/web.nomad.hcl");
  desk.dir.write("web.hcl", job);
  const Words apply{"apply",     "web.hcl", "--address",
                    "127.0.0.1", "--port",  fmt::format("http={}", site.port())};

  CHECK(desk.ok(apply).out == containing("1 added, 0 changed, 0 removed"));
  const auto listed = desk.get("/v1/catalog/service/web").at(0);
  const std::string id = listed["ServiceID"];
  CHECK(is_hashed_task_id(id));
  CHECK(listed["ServiceTags"] == Json{"urlprefix-shop.example.org:80/ redirect=302,https://shop.example.org",
                                      "urlprefix-shop.example.org:443/"});

  CHECK(desk.counted(apply).out == containing("No changes"));
  CHECK(desk.proxy.reads() == 2);
  CHECK(desk.proxy.writes() == 0);

  desk.dir.write("web.hcl", replaced(job, "=302", "=301"));
  desk.counted(apply);
  CHECK(desk.proxy.writes() == 1);
  CHECK(desk.services()[id]["Tags"][0].get<std::string>() == containing("redirect=301"));

  desk.ok({"purge", "web.hcl", "--yes"});
  CHECK(desk.services().empty());
  CHECK(desk.checks().empty());
  CHECK(desk.get("/v1/catalog/service/web").empty());
}

REAL_CONSUL_TEST("N new services cost N+2 requests on one connection, and --force writes each once more") {
  ConsulDesk desk;
  std::vector<Json> services(25);
  for (std::size_t i = 0; i < services.size(); ++i)
    services[i] = {{"name", fmt::format("s{}", i)}, {"check", ttl("passing")}};
  desk.dir.write("many.json", definitions(services));

  desk.counted({"apply", "many.json"});
  CHECK(desk.proxy.requests().size() == 27);
  CHECK(desk.proxy.connections() == 1);
  CHECK(desk.services().size() == 25);

  desk.counted({"apply", "many.json", "--force"});
  CHECK(desk.proxy.writes() == 25);
}

REAL_CONSUL_TEST("what render prints is what apply sends") {
  ConsulDesk desk;
  desk.dir.write("web.hcl", job_with(R"(tags = ["a"])"));
  desk.counted({"apply", "web.hcl", "--port", "http=80"});
  const auto rendered = Json::parse(desk.ok({"render", "web.hcl", "--port", "http=80"}).out);
  CHECK(rendered == Json{{"services", {Json::parse(desk.proxy.requests().back().body)}}});
}

REAL_CONSUL_TEST("tags reach Consul byte for byte, and never the ID") {
  ConsulDesk desk;
  const Json tags{"urlprefix-a.example:80/ redirect=302,https://a.example//x/../y", "100% ?q=1#top, and more",
                  "größe 服务 خدمة", "[a,b]", std::string(10'000, 'x')};
  desk.dir.write("web.hcl", job_with("tags = " + tags.dump()));
  desk.ok({"apply", "web.hcl", "--port", "http=80"});
  const auto listed = desk.get("/v1/catalog/service/web").at(0);
  CHECK(listed["ServiceTags"] == tags);
  CHECK(is_hashed_task_id(listed["ServiceID"]));
  desk.ok({"purge", "web.hcl", "--yes"});
  CHECK(desk.services().empty());
}

REAL_CONSUL_TEST("what the agent adds to a service is no reason to write it again") {
  ConsulDesk desk;
  const Json sidecar{{"port", free_port()},
                     {"proxy", {{"upstreams", {{{"destination_name", "db"}, {"local_bind_port", 9191}}}}}}};
  desk.dir.write(
      "s.json",
      definitions({{{"name", "bare"}, {"namespace", "default"}},
                   {{"name", "four"}, {"address", "192.0.2.1"}, {"port", 80}},
                   {{"name", "six"}, {"address", "2001:db8::1"}, {"port", 80}},
                   {{"name", "meshed"}, {"port", 80}, {"connect", {{"sidecar_service", sidecar}}}}}));
  desk.ok({"apply", "s.json"});
  CHECK(desk.names() == Words{"bare", "four", "meshed", "meshed-sidecar-proxy", "six"});
  desk.counted({"apply", "s.json"});
  CHECK(desk.proxy.writes() == 0);
}

REAL_CONSUL_TEST("an IPv6 address is bare in the service and bracketed in its checks") {
  ConsulDesk desk;
  const int port = free_port();
  desk.dir.write("web.hcl", job_with("check {\ntype = \"tcp\"\ninterval = \"1h\"\ntimeout = \"1s\"\n}"));
  desk.counted({"apply", "web.hcl", "--address", "::1", "--port", fmt::format("http={}", port)});
  CHECK(desk.services().front()["Address"] == "::1");
  CHECK(Json::parse(desk.proxy.requests().back().body)["Checks"][0]["TCP"] == fmt::format("[::1]:{}", port));
}

REAL_CONSUL_TEST("a service dropped from the input goes, and the others are not written") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "stays"}}, {{"name", "goes"}}}));
  desk.ok({"apply", "s.json"});
  desk.dir.write("s.json", definitions({{{"name", "stays"}}}));

  desk.ok({"apply", "s.json", "--no-prune"});
  CHECK(desk.names() == Words{"goes", "stays"});
  desk.counted({"apply", "s.json"});
  CHECK(desk.names() == Words{"stays"});
  CHECK(desk.proxy.writes() == 1);
}

REAL_CONSUL_TEST("a bad input removes nothing, while the good ones go ahead") {
  ConsulDesk desk;
  desk.dir.write("d/a.json", definitions({{{"name", "a"}}, {{"name", "dropped"}}}));
  desk.dir.write("d/b.hcl", R"(service { name = "b" })");
  const Words apply{"apply", "d", "--owner", "me"};
  desk.ok(apply);

  desk.dir.write("d/a.json", definitions({{{"name", "a"}}, {{"name", "new"}}}));
  for (const auto* broken : {R"(service { name = "b)", ""}) {
    CAPTURE(broken);
    desk.dir.write("d/b.hcl", broken);
    const auto applied = desk.run(apply);
    CHECK(applied.status == 3);
    CHECK(applied.err == containing("b.hcl"));
    CHECK(desk.names() == Words{"a", "b", "dropped", "new"});
  }
  CHECK(desk.run({"apply", "d/a.json", "d/missing.hcl", "--owner", "me"}).status == 3);
  CHECK(desk.run({"plan", "d", "--owner", "me", "--detailed-exitcode"}).status == 3);
  CHECK(desk.names() == Words{"a", "b", "dropped", "new"});
}

REAL_CONSUL_TEST("an empty directory removes the owner's services only with --allow-empty") {
  ConsulDesk desk;
  CHECK(desk.run({"apply", "-", "--owner", "me"}, R"(service { name = "a" })").status == 0);
  desk.dir.write("empty/notes.txt", "");
  const auto refused = desk.run({"apply", "empty", "--owner", "me"});
  CHECK(refused.status == 3);
  CHECK(refused.err == containing("--allow-empty"));
  CHECK(desk.names() == Words{"a"});
  desk.ok({"apply", "empty", "--owner", "me", "--allow-empty"});
  CHECK(desk.services().empty());
}

REAL_CONSUL_TEST("apply warns that a job's script check will not run, and that a reference stays literal") {
  ConsulDesk desk;
  desk.dir.write("web.hcl", job_with(R"(tags = ["${meta.typo}"]
    check {
      name     = "disk"
      type     = "script"
      command  = "/bin/true"
      interval = "10s"
      timeout  = "1s"
    })"));
  const auto applied = desk.ok({"apply", "web.hcl", "--port", "http=80"});
  CHECK(applied.err == containing(R"(does not run the script check "disk")"));
  CHECK(applied.err == containing("meta.typo"));
  CHECK(desk.services().front()["Tags"] == Json{"${meta.typo}"});
}

REAL_CONSUL_TEST("plan shows old and new values, writes nothing, and can say so in its status") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "web"}, {"port", 80}}, {{"name", "old"}}}));
  desk.ok({"apply", "s.json"});
  CHECK(desk.run({"plan", "s.json", "--detailed-exitcode"}).status == 0);

  desk.dir.write("s.json", definitions({{{"name", "web"}, {"port", 81}}, {{"name", "new"}}}));
  const auto planned = desk.counted({"plan", "s.json"});
  CHECK(desk.proxy.writes() == 0);
  CHECK(planned.out == containing("~ port = 80 -> 81"));
  CHECK(planned.out == containing("Plan: 1 to add, 1 to change, 1 to remove."));
  CHECK(desk.run({"plan", "s.json", "--detailed-exitcode"}).status == 2);

  auto expected = Json::parse(R"({"unchanged": 0, "actions": [
    {"action": "register", "id": "new", "name": "new", "changes": []},
    {"action": "update", "id": "web", "name": "web", "changes": [{"field": "port", "before": 80, "after": 81}]},
    {"action": "remove", "id": "old", "name": "old", "changes": []}]})");
  for (auto& action : expected["actions"]) action["owner"] = "file:" + desk.dir / "s.json";
  CHECK(Json::parse(desk.ok({"plan", "s.json", "--json"}).out) == expected);
  for (auto& action : expected["actions"]) action["result"] = "done";
  CHECK(Json::parse(desk.ok({"apply", "s.json", "--json"}).out) == expected);
}

REAL_CONSUL_TEST("colour and progress are for a terminal only") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  CHECK_FALSE(has(desk.ok({"plan", "s.json"}).out, "\x1b"));
  CHECK(desk.on_terminal("consul-sync plan s.json") == containing("\x1b[32m+ register"));
  CHECK(desk.on_terminal("NO_COLOR=1 consul-sync plan s.json") == containing("+ register \"a\"\r\n"));
  CHECK(desk.on_terminal("consul-sync apply s.json") == containing("Applying 2 of 2"));
  CHECK(desk.ok({"apply", "s.json", "--force"}).err.empty());
}

REAL_CONSUL_TEST("an apply whose output cannot be written still finishes, and then fails") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "a"}}, {{"name", "b"}}}));
  const auto applied = desk.shell("consul-sync apply s.json >/dev/full");
  CHECK(applied.status == 1);
  CHECK(applied.err == containing("cannot write to standard output"));
  CHECK(desk.names() == Words{"a", "b"});
}

}  // namespace
}  // namespace consul_sync::testing
