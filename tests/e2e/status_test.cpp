#include "e2e/cli_fixture.h"
#include "model/ids.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("status gives each reason why a registered service gets no traffic") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"port", 80}, {"check", ttl("passing")}}}));
  cli.put("/v1/agent/service/register", {{"Name", "unowned"}});
  cli.run_ok({"apply", "s.json", "--owner", "me"});
  CHECK(cli.run_ok({"status", "--wait", "50s"}).out ==
        "Owner me\n  serving      \"web\" on port 80, passing\n\n1 service: 1 serving.\n");

  cli.put("/v1/agent/check/update/service:web",
          {{"Status", "critical"}, {"Output", "disk\x1b[2J full\nagain"}});
  CHECK(cli.run_ok({"status"}).out == containing("is critical\n      | disk\\x1b[2J full\n      | again\n"));
  CHECK(cli.causes("web") == Words{"check_failing"});
  cli.put("/v1/agent/check/pass/service:web");

  cli.run_ok({"maint", "enable", "web", "--reason", "disk swap"});
  cli.put("/v1/agent/maintenance?enable=true");
  CHECK(cli.run_ok({"status"}).out == containing("disk swap"));
  CHECK(cli.causes("web") == Words{"maintenance", "node_maintenance"});
  cli.run_ok({"maint", "disable", "web"});
  cli.put("/v1/agent/maintenance?enable=false");

  cli.put("/v1/agent/check/register",
          {{"ID", lease_check_id("web").str()}, {"Name", "lease"}, {"ServiceID", "web"}, {"TTL", "1h"}});
  cli.put("/v1/agent/check/register", {{"Name", "memory"}, {"TTL", "1h"}});
  CHECK(cli.causes("web") == Words{"lease_lapsed", "node_check_failing"});
}

REAL_CONSUL_TEST("with an input, status finds the services that are missing or differ") {
  CliFixture cli;
  const auto job = job_with(R"(tags = ["v1"])");
  cli.dir.write("web.hcl", job);
  CHECK(cli.causes("web", {"web.hcl"}) == Words{"not_registered"});

  cli.run_ok({"apply", "web.hcl", "--port", "http=80"});
  CHECK(cli.causes("web", {"web.hcl"}).empty());
  CHECK(cli.run_ok({"status", "web.hcl", "--owner", "other"}).out ==
        containing(R"("job:default/shop" has a service)"));
  cli.dir.write("web.hcl", replaced(job, "v1", "v2"));
  CHECK(cli.run_ok({"status", "web.hcl", "--port", "http=80"}).out ==
        containing("differs from the input in tags"));

  cli.dir.write(
      "web.hcl",
      replaced(job, "driver =",
               "constraint {\nattribute = \"${attr.kernel.name}\"\nvalue = \"plan9\"\n}\ndriver ="));
  CHECK(cli.run_ok({"apply", "web.hcl"}).err == containing("plan9"));
  CHECK(cli.services().empty());
  CHECK(cli.causes("web", {"web.hcl"}) == Words{"filtered"});
  CHECK(cli.run_ok({"status", "web.hcl"}).out == containing("linux"));
}

REAL_CONSUL_TEST("beside a daemon, status shows real changes to checks, and not what the daemon added") {
  const CliFixture cli;
  const auto file = [](const std::string& interval, const std::string& more = "") {
    return definition(
        "web", R"(check { name = "script", args = ["true"], interval = ")" + interval + "\" }\n" + more);
  };
  const auto remarks_for = [&](const std::string& text) {
    cli.dir.write("edited.hcl", text);
    const auto status = Json::parse(cli.run_ok({"status", "edited.hcl", "--owner", "me", "--json"}).out);
    return status["services"][0]["remarks"].dump();
  };
  cli.dir.write("web.hcl", file("10m"));
  for (const auto* lease : {"10m", "0"}) {
    CAPTURE(lease);
    cli.clear_agent();
    const auto daemon =
        cli.start({"run", "web.hcl", "--owner", "me", "--lease", lease, "--enable-script-checks"});
    REQUIRE(eventually([&] { return cli.passing("web") == 1; }));
    CHECK(remarks_for(file("10m")) == "[]");
    CHECK(remarks_for(file("20m")) == containing("differs from the input"));
    CHECK(remarks_for(file("10m", R"(check { name = "new", ttl = "1h" })")) ==
          containing("differs from the input in checks"));
  }
}

REAL_CONSUL_TEST("a wait ends when the service passes, or else says what held it up") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("warning")}}}));
  CHECK(cli.run({"status", "--wait", "0"}).err == containing("no service is registered"));
  const auto timed_out = cli.run({"apply", "s.json", "--wait", "100ms"});
  CHECK(timed_out.status == 1);
  CHECK(timed_out.err ==
        containing("after 100ms:\n  \"web\"\n    - check \"Service 'web' check\" is warning"));

  cli.proxy.forget_requests();
  const auto waiting = cli.start_shell("consul-sync status --wait 1h");
  REQUIRE(eventually([&] { return cli.proxy.reads() > 4; }));
  CHECK(waiting->running());
  cli.put("/v1/agent/check/pass/service:web");
  CHECK(waiting->wait().status == 0);
}

REAL_CONSUL_TEST("a service that the agent has and the catalog has lost is reported") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  cli.run_ok({"apply", "s.json"});
  // Each read of the catalog follows a fresh loss, so the agent's own repairs cannot end the test early.
  cli.proxy.handle_with([&](const http::Request& request) {
    if (request.path.starts_with("/v1/catalog/")) {
      cli.consul.put("/v1/catalog/deregister", Json{{"Node", RealConsul::node}, {"ServiceID", "web"}}.dump());
    }
    return cli.proxy.forward(request);
  });
  CHECK(cli.causes("web") == Words{"not_in_catalog"});
  const auto waited = cli.run({"apply", "s.json", "--wait", "0"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing("the agent has it, but the catalog does not"));
}

REAL_CONSUL_TEST("an agent with no servers takes a service, and a wait does not pass") {
  CliFixture cli{{.no_servers = true}};
  cli.dir.write("s.json", definitions({{{"name", "web"}}}));
  const auto waited = cli.run({"apply", "s.json", "--wait", "0"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing("No known Consul servers"));
  CHECK(cli.causes("web") == Words{"catalog_unreadable"});
}

REAL_CONSUL_TEST("status takes a name, and calls a service in warning serving") {
  CliFixture cli;
  cli.dir.write("s.json",
                definitions({{{"name", "web"}, {"id", "w1"}, {"check", ttl("warning")}}, {{"name", "db"}}}));
  cli.put("/v1/agent/service/register", {{"Name", "unowned"}});
  cli.run_ok({"apply", "s.json", "--owner", "me"});
  REQUIRE(eventually([&] { return cli.causes("web").empty(); }));
  for (const auto* name : {"web", "w1"}) {
    const auto out = cli.run_ok({"status", name}).out;
    CHECK(out == containing("serving      \"web\" (w1), warning\n    # check"));
    CHECK(out == containing("DNS still returns"));
    CHECK(out == containing("1 service: 1 serving."));
  }
  const auto unowned = cli.run_ok({"status", "unowned"}).out;
  CHECK(unowned == containing("No owner\n"));
  CHECK(unowned == containing("does not manage this service"));
  CHECK(cli.run_ok({"status"}).err == containing("give its file or directory"));
  CHECK(cli.run({"status", "db", "--wait", "50s"}).status == 0);
  CHECK(cli.run({"status", "db", "absent", "--wait", "0"}).status == 1);

  const auto unknown = cli.run({"status", "absent"});
  CHECK(unknown.status == 3);
  CHECK(unknown.err == containing(R"(the agent has no service "absent")"));
  CHECK(unknown.err == containing("--cluster"));
}

REAL_CONSUL_TEST("status finds the owner that holds an input's services") {
  CliFixture cli;
  cli.dir.write("d/db.hcl", definition("db"));
  cli.dir.write("d/shop.hcl", job_with(""));
  CHECK(cli.run_ok({"status", "d"}).out == containing("No owner\n  not serving  \"db\""));

  // Another owner has a service of the same name, from another job.
  cli.dir.write("other.hcl", job_with("", "other-task"));
  cli.run_ok({"apply", "other.hcl", "--owner", "another", "--port", "http=81"});
  const auto waiting = cli.start({"status", "d", "--wait", "50s"});
  cli.run_ok({"apply", "d", "--owner", "unit", "--port", "http=80"});
  CHECK(waiting->wait().out == containing("2 services: 2 serving."));
  for (const auto* file : {"d/db.hcl", "d/shop.hcl"}) {
    const auto out = cli.run_ok({"status", file}).out;
    CHECK(out.starts_with("Owner unit\n  serving"));
    CHECK(out == containing("1 service: 1 serving."));
  }

  const auto as_another = cli.run_ok({"status", "d/db.hcl", "--owner", "another"}).out;
  CHECK(as_another == containing("in conflict"));
  CHECK_FALSE(has(as_another, "--adopt-from"));
}

REAL_CONSUL_TEST("a bad file is one more line of status, and hides no service") {
  CliFixture cli;
  cli.dir.write("d/db.hcl", definition("db"));
  cli.dir.write("d/web.hcl", definition("web"));
  cli.run_ok({"apply", "d", "--owner", "unit", "--wait", "50s"});
  cli.dir.write("d/web.hcl", "service {");
  for (const auto& arguments :
       {Words{"status", "d"}, Words{"status", "d", "--owner", "unit"}, Words{"status", "d/web.hcl"}}) {
    const auto reported = cli.run(arguments);
    CHECK(reported.status == 3);
    CHECK(reported.out == containing("d/web.hcl:1:"));
    CHECK(reported.out == containing("2 services: 2 serving; 1 bad input."));
    CHECK(reported.out == containing("\n          1 | service {"));
    CHECK_FALSE(has(reported.out, "would remove"));
    CHECK_FALSE(has(reported.err, "d/web.hcl:1:"));
  }
}

REAL_CONSUL_TEST("a name that nothing has leads to a near name, or to the other places to look") {
  CliFixture cli;
  cli.dir.write("d/sub/web.hcl", definition("web"));
  cli.run_ok({"apply", "d/sub/web.hcl"});
  CHECK(cli.run({"status", "wbe"}).err == containing(R"(did you mean "web"?)"));
  CHECK(cli.run({"maint", "enable", "wbe"}).err == containing(R"(did you mean "web"?)"));
  for (const auto& arguments : {Words{"status", "postgres"}, Words{"maint", "enable", "postgres"}}) {
    const auto refused = cli.run(arguments);
    CHECK(refused.err == containing("--catalog"));
    CHECK(refused.err == containing("--docker"));
  }
  const auto of_directories = cli.run({"apply", "d", "--owner", "me"});
  CHECK(of_directories.err == containing(R"(such as "d/sub")"));
  CHECK_FALSE(has(of_directories.err, "--allow-empty"));
}

}  // namespace
}  // namespace consul_sync::testing
