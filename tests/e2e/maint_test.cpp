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

}  // namespace
}  // namespace consul_sync::testing
