#include <algorithm>
#include <csignal>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("maint changes all services, or one owner's, and waits for the catalog") {
  CliFixture cli;
  cli.put("/v1/agent/service/register", {{"Name", "unowned"}});
  cli.dir.write("a.json", definitions({{{"name", "a1"}}, {{"name", "a2"}}}));
  cli.dir.write("b.json", definitions({{{"name", "b1"}}}));
  cli.run_ok({"apply", "a.json", "--owner", "a", "--wait", "50s"});
  cli.run_ok({"apply", "b.json", "--owner", "b", "--wait", "50s"});
  const auto serving = [&] {
    Names names;
    for (const auto* name : {"a1", "a2", "b1", "unowned"}) {
      if (cli.passing(name) == 1) names.insert(name);
    }
    return names;
  };

  cli.run_ok({"maint", "enable", "--owner", "a", "--wait", "50s"});
  CHECK(serving() == Names{"b1", "unowned"});
  cli.run_ok({"maint", "enable", "--all", "--wait", "50s"});
  CHECK(serving() == Names{"unowned"});
  cli.run_ok({"maint", "disable", "--all", "--wait", "50s"});
  CHECK(serving() == Names{"a1", "a2", "b1", "unowned"});

  CHECK(cli.run({"maint", "enable", "--owner", "nobody"}).status == 1);
  CHECK(cli.run({"maint", "enable", "a1", "--all"}).status == 3);
  cli.env["CONSUL_SYNC_OWNER"] = "a";
  CHECK(cli.run({"maint", "enable"}).status == 3);
  CHECK(serving().size() == 4);
}

REAL_CONSUL_TEST("a wait for maintenance mode fails while the catalog does not show it") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  cli.run_ok({"apply", "s.json", "--wait", "50s"});
  cli.proxy.handle_with([&](const http::Request& request) {
    return request.path.starts_with("/v1/agent/service/maintenance/") ? http::Reply{200}
                                                                      : cli.proxy.forward(request);
  });
  const auto waited = cli.run({"maint", "enable", "web", "--wait", "100ms"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing(R"(it still has "web" out of maintenance mode)"));
}

REAL_CONSUL_TEST("maintenance mode lasts through a stop, and its end removes a service that has stopped") {
  CliFixture cli;
  cli.dir.write("web.hcl", definition("web"));
  Words daemon{"run", "web.hcl", "--sidecar", "--owner", "pod", "--shutdown-delay", "0", "--lease", "3s"};
  int signal = SIGTERM;
  SUBCASE("of a sidecar") {}
  SUBCASE("of exec") {
    daemon = {"exec", "web.hcl", "--shutdown-delay", "0", "--lease", "0", "--", "sleep", "1000"};
  }
  SUBCASE("by SIGKILL") { signal = SIGKILL; }
  const auto is_stopped = [&] { return std::ranges::count(cli.causes("web"), "stopped") > 0; };
  const auto stop = [&](const Process& process) {
    if (signal == SIGKILL)
      REQUIRE(eventually([&] { return has(cli.check("consul-sync lease").notes, "maintenance mode"); }));
    process.signal(signal);
    process.wait();
    CHECK(eventually(is_stopped));
  };

  auto sync = cli.start(daemon);
  REQUIRE(eventually([&] { return cli.passing("web") == 1; }));
  cli.run_ok({"maint", "enable", "web", "--wait", "50s"});
  stop(*sync);
  sync = cli.start(daemon);
  CHECK(eventually([&] { return !is_stopped(); }));
  CHECK(std::ranges::count(cli.causes("web"), "maintenance") == 1);
  stop(*sync);
  CHECK(cli.run_ok({"maint", "disable", "web", "--wait", "50s"}).out == containing("is removed"));
  CHECK(cli.service_names().empty());
}

REAL_CONSUL_TEST("the end of maintenance mode reaches the catalog after the token that began it is deleted") {
  CliFixture cli{{.acls = true}};
  const std::string rules = R"(service "web" { policy = "write" } node_prefix "" { policy = "read" })";
  const auto first_token = cli.consul.make_token(rules);
  cli.dir.write("token", first_token.reveal());
  cli.env["CONSUL_HTTP_TOKEN_FILE"] = "token";
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  cli.run_ok({"apply", "s.json", "--wait", "50s"});
  const auto sync = cli.start({"run", "s.json"});
  REQUIRE(wait_for_log(*sync, "again: its token"));
  cli.run_ok({"maint", "enable", "web", "--wait", "50s"});
  const auto rotate = [&] { cli.dir.write("token", cli.consul.make_token(rules).reveal()); };

  SUBCASE("by maint, with no daemon") {
    sync->signal(SIGKILL);
    rotate();
    cli.consul.delete_token(first_token);
    cli.run_ok({"maint", "disable", "web"});
  }
  SUBCASE("by Consul's own API, beside a daemon") {
    rotate();
    REQUIRE(eventually([&] { return occurrences(sync->err(), "again: its token") == 2; }));
    cli.consul.delete_token(first_token);
    cli.put("/v1/agent/service/maintenance/web?enable=false");
  }
  CHECK(eventually([&] { return cli.passing("web") == 1; }));
}

}  // namespace
}  // namespace consul_sync::testing
