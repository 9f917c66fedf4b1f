#include <string>

#include "cli_fixture.h"
#include "support/eventually.h"

namespace consul_sync::testing {
namespace {

const std::string script_check = R"(check {
  type = "script"
  command = "/bin/true"
  interval = "1s"
  timeout = "30s"
})";

REAL_CONSUL_TEST("an edit that takes a guess is refused, and the last good services stay") {
  CliFixture f;
  f.dir.write("shop.nomad", job_with(""));
  f.run_ok({"apply", "shop.nomad", "--port", "http=8080"});
  const auto before = f.services();
  for (const auto& lines : {std::string{R"(address = "${attr.public-ip}")"}, script_check}) {
    f.dir.write("shop.nomad", job_with(lines));
    for (const auto* command : {"plan", "apply"})
      CHECK(f.run({command, "shop.nomad", "--port", "http=8080"}).status == 3);
    CHECK(f.run({"exec", "shop.nomad", "--", "true"}).status == 3);
    const auto daemon = f.start(
        {"run", "shop.nomad", "--port", "http=8080", "--owner", "job:default/shop", "--listen", f.listen});
    CHECK(eventually([&] { return has(f.page("/status").body, "shop.nomad:"); }));
    CHECK(f.services() == before);
  }
  f.run_ok({"purge", "shop.nomad", "--yes"});
  CHECK(f.services().empty());
}

REAL_CONSUL_TEST("apply accepts a script check that a living process runs") {
  CliFixture f;
  f.dir.write("shop.nomad", job_with(script_check));
  const auto daemon = f.start({"run", "shop.nomad", "--port", "http=8080", "--enable-script-checks"});
  REQUIRE(eventually([&] { return f.passing("web") == 1; }));
  f.run_ok({"apply", "shop.nomad", "--port", "http=8080"});
  CHECK(f.run({"apply", "shop.nomad", "--port", "http=8080", "--owner", "other"}).status == 3);
}

REAL_CONSUL_TEST("a file with a check of the node is used only once the agent has that check") {
  CliFixture f;
  f.dir.write("db.hcl", definition("db") + "check {\nname = \"storage\"\nttl = \"1h\"\n}\n");
  const auto refused = f.run({"apply", "db.hcl"});
  CHECK(refused.status == 3);
  CHECK(refused.err == containing("storage"));
  const auto daemon = f.start({"run", "db.hcl"});
  REQUIRE(wait_for_log(*daemon, "no check \"storage\""));
  CHECK(f.services().empty());

  f.put("/v1/agent/check/register", {{"Name", "storage"}, {"TTL", "1h"}});
  CHECK(f.wait_for_services({"db"}));
  f.run_ok({"apply", "db.hcl"});
}

REAL_CONSUL_TEST("no command shows a check's credentials, but render") {
  CliFixture f;
  const auto url = "http://me:hunter22@" + loopback(free_port()) + "/?key=hunter33";
  f.dir.write("web.json", definitions({{{"name", "web"}, {"check", {{"http", url}, {"interval", "1s"}}}}}));
  CHECK(f.run_ok({"render", "web.json"}).out == containing(url));
  auto shown = f.run_ok({"plan", "web.json"}).out + f.run_ok({"plan", "web.json", "--json"}).out;
  const auto daemon = f.start({"run", "web.json", "--listen", f.listen});
  REQUIRE(wait_for_log(*daemon, "refused"));
  REQUIRE(eventually([&] { return has(f.page("/status").body, "refused"); }));
  shown +=
      f.page("/status").body + f.run_ok({"status"}).out + f.run_ok({"status", "--json"}).out + daemon->err();
  CHECK(shown == containing("?[redacted]"));
  CHECK(occurrences(shown, "hunter") == 0);
}

}  // namespace
}  // namespace consul_sync::testing
