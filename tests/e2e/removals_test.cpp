#include <csignal>
#include <filesystem>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

/// An owner whose directory has three files, each with a service of its own name.
struct ThreeFiles : CliFixture {
  ThreeFiles() {
    for (const std::string name : {"api", "db", "web"}) dir.write("d/" + name + ".hcl", definition(name));
    env["CONSUL_SYNC_OWNER"] = "edge";
    run_ok({"apply", "d"});
  }
};

REAL_CONSUL_TEST("a command that is given one of an owner's files leaves the services of the others") {
  ThreeFiles cli;
  CHECK(cli.service("api").meta.at("sync-source") == "api.hcl");
  SUBCASE("with their marks") {}
  SUBCASE("as an earlier release registered them") {
    cli.put("/v1/agent/service/register", {{"Name", "api"}, {"Meta", {{"sync-owner", "edge"}}}});
  }
  std::filesystem::remove(cli.dir.path() / "d/db.hcl");
  cli.dir.write("d/web.hcl", definition("shop"));
  CHECK(occurrences(cli.run_ok({"apply", "d/web.hcl"}).err, R"(the services of "d/api.hcl" stay)") == 1);
  CHECK(cli.service_names() == Names{"api", "shop"});
  cli.run_ok({"purge", "d/web.hcl", "--yes"});
  CHECK(cli.service_names() == Names{"api"});
  cli.run_ok({"purge", "d/api.hcl", "--yes"});
  CHECK(cli.service_names().empty());
}

REAL_CONSUL_TEST("run of one file leaves the services of the others, until their file is deleted") {
  const ThreeFiles cli;
  std::filesystem::remove(cli.dir.path() / "d/db.hcl");
  const auto sync = cli.start({"run", "d/web.hcl", "--resync-interval", "200ms"});
  CHECK(wait_for_log(*sync, R"(the services of "d/api.hcl" stay)"));
  CHECK(cli.wait_for_services({"api", "web"}));
  std::filesystem::remove(cli.dir.path() / "d/api.hcl");
  CHECK(cli.wait_for_services({"web"}));
}

REAL_CONSUL_TEST("while a file is bad, no other takes its IDs") {
  const ThreeFiles cli;
  cli.dir.write("d/api.hcl", "service {");
  cli.dir.write("d/other.hcl", definition("api", R"(tags = ["taken"])"));
  constexpr auto conflict = R"(the ID "api" belongs to "api.hcl")";
  CHECK(cli.run({"apply", "d"}).err == containing(conflict));
  const auto sync = cli.start({"run", "d"});
  CHECK(wait_for_log(*sync, conflict));
  CHECK(cli.service("api").tags.empty());
  std::filesystem::remove(cli.dir.path() / "d/api.hcl");
  CHECK(eventually([&] { return cli.service("api").tags == Tags{"taken"}; }));
}

REAL_CONSUL_TEST("a second run of an owner waits for the first to end") {
  const CliFixture cli;
  cli.dir.write("a/s.hcl", definition("web"));
  cli.dir.write("b/s.hcl", definition("api"));
  const auto first = cli.start({"run", "a", "--owner", "twin", "--listen", cli.listen});
  REQUIRE(cli.wait_until_ready());
  const auto second = cli.start({"run", "b", "--owner", "twin", "--listen", cli.listen});
  CHECK(wait_for_log(*second, "waiting for it to end"));
  CHECK(cli.service_names() == Names{"web"});
  first->signal(SIGKILL);
  CHECK(cli.wait_for_services({"api"}));
}

REAL_CONSUL_TEST("an exec and a run of one owner leave each other's services alone") {
  const CliFixture cli;
  cli.dir.write("a/s.hcl", definition("web"));
  const auto sync = cli.start({"run", "a", "--owner", "team", "--resync-interval", "100ms"});
  REQUIRE(cli.wait_for_services({"web"}));
  const auto exec = cli.start({"exec", "--name", "worker", "--owner", "team", "--resync-interval", "100ms",
                               "--shutdown-delay", "0", "--", "sleep", "1000"});
  REQUIRE(cli.wait_for_services({"web", "worker"}));
  // This edit is written after each process has listed the other's service.
  cli.dir.write("a/t.hcl", definition("api"));
  CHECK(cli.wait_for_services({"api", "web", "worker"}));
  exec->signal(SIGTERM);
  CHECK(occurrences(exec->wait().err, "removed ") == 1);
  CHECK_FALSE(has(sync->err(), "removed "));
}

TEST_CASE("--catalog needs an owner that the user has chosen") {
  CliRunner cli;
  cli.dir.write("db.hcl",
                "service {\n name = \"db\"\n node {\n name = \"rds\"\n address = \"192.0.2.1\"\n }\n}");
  for (const std::string command : {"plan", "apply", "run"}) {
    CAPTURE(command);
    cli.env.erase("CONSUL_SYNC_OWNER");
    const auto refused = cli.run({command, "db.hcl", "--catalog"});
    CHECK(refused.status == 3);
    CHECK(refused.err == containing("give --owner \"file:/"));
    cli.env["CONSUL_SYNC_OWNER"] = "consul-sync.service";
    CHECK(cli.run({command, "db.hcl", "--catalog"}).err ==
          containing(R"(give --owner "consul-sync.service")"));
  }
}

}  // namespace
}  // namespace consul_sync::testing
