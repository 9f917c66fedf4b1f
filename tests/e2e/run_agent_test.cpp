#include <csignal>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

constexpr auto write_web = R"(service "web" { policy = "write" })";

void check_repairs(const CliFixture& cli) {
  REQUIRE(cli.consul.put("/v1/agent/service/deregister/web").status == 200);
  CHECK(cli.wait_for_services({"web"}));
  REQUIRE(cli.consul.put("/v1/agent/check/deregister/service:web").status == 200);
  CHECK(eventually([&] { return cli.check_ids() == Names{"service:web"}; }));
}

REAL_CONSUL_TEST("a deleted service or check is back without the periodic pass") {
  const CliFixture cli;
  cli.dir.write("web.hcl", definition("web"));
  // --listen would shorten the interval.
  const auto sync = cli.start({"run", "web.hcl", "--resync-interval", "1h"});
  REQUIRE(cli.wait_for_services({"web"}));
  check_repairs(cli);
}

REAL_CONSUL_TEST("the log names a missing token; without node:read it names the rule, and passes repair") {
  CliFixture cli{{.acls = true}};
  cli.dir.write("web.hcl", definition("web"));
  CHECK(wait_for_log(*cli.start({"run", "web.hcl"}), "no token is set"));

  cli.env["CONSUL_HTTP_TOKEN"] = cli.consul.make_token(write_web).reveal();
  const auto sync = cli.start({"run", "web.hcl", "--resync-interval", "1s", "--listen", cli.listen});
  REQUIRE(cli.wait_until_ready());
  CHECK(wait_for_log(*sync, "cannot watch"));
  check_repairs(cli);
  CHECK(eventually([&] { return cli.page("/metrics").body == containing("{kind=\"repaired\"} 2\n"); }));
  CHECK(occurrences(sync->err(), "cannot watch") == 1);
  CHECK(occurrences(sync->err(), R"(node "test-node" { policy = "read" })") == 1);
  CHECK(cli.page("/metrics").body == containing("consul_sync_watching 0\n"));
}

REAL_CONSUL_TEST("an agent that restarts empty gets everything back") {
  CliFixture cli{ConsulOptions{}};
  cli.bypass_proxy();
  cli.dir.write("web.hcl", definition("web"));
  const auto with_watches = cli.start({"run", "web.hcl", "--resync-interval", "1h", "--listen", cli.listen});
  // Only a failed heartbeat can tell this process that its service is gone.
  const auto with_lease = cli.start({"exec", "--name", "api", "--lease", "2s", "--no-watch",
                                     "--resync-interval", "1h", "--", "sleep", "600"});
  REQUIRE(cli.wait_for_services({"web", "api"}));

  cli.consul.kill();
  CHECK(eventually([&] { return cli.page("/readyz").status == 503; }));
  CHECK(cli.page("/healthz").status == 200);
  cli.consul.restart(RealConsul::Data::wiped);
  CHECK(cli.wait_for_services({"web", "api"}));
  CHECK(cli.wait_until_ready());

  cli.consul.put("/v1/agent/service/deregister/" + cli.service("api").id.str());
  CHECK(cli.wait_for_services({"web", "api"}));
}

REAL_CONSUL_TEST("after the token is rotated the catalog keeps following, with no restart") {
  CliFixture cli{{.acls = true}};
  const auto old_token = cli.consul.make_token(write_web);
  const auto new_token = cli.consul.make_token(write_web);
  cli.dir.write("token", old_token.reveal() + "\n");
  cli.dir.write("web.hcl", definition("web"));
  const auto sync = cli.start({"run", "web.hcl", "--token-file", "token"});
  REQUIRE(eventually([&] { return cli.passing("web") == 1; }));

  cli.dir.write("token", new_token.reveal() + "\n");
  cli.consul.delete_token(old_token);
  CHECK(wait_for_log(*sync, "again"));
  REQUIRE(cli.consul.put("/v1/agent/check/fail/service:web").status == 200);
  CHECK(eventually([&] { return cli.passing("web") == 0; }));
  CHECK(occurrences(sync->err(), old_token.reveal()) + occurrences(sync->err(), new_token.reveal()) == 0);
}

REAL_CONSUL_TEST("a service that is dropped as the token is rotated leaves the catalog too") {
  CliFixture cli{{.acls = true}};
  const std::string rules = R"(service_prefix "" { policy = "write" })";
  const auto old_token = cli.consul.make_token(rules);
  const auto new_token = cli.consul.make_token(rules);
  cli.dir.write("token", old_token.reveal());
  cli.dir.write("web.hcl", definition("web") + definition("dropped"));
  const auto sync = cli.start({"run", "web.hcl", "--token-file", "token"});
  REQUIRE(eventually([&] { return cli.passing("dropped") == 1; }));

  cli.dir.write("web.hcl", definition("web"));
  cli.dir.write("token", new_token.reveal());
  cli.consul.delete_token(old_token);
  CHECK(eventually([&] { return cli.passing("dropped") == 0; }));
  CHECK(cli.wait_for_services({"web"}));
}

REAL_CONSUL_TEST("a removal that has not reached the catalog is repeated with the next token") {
  CliFixture cli{{.acls = true}};
  const std::string rules = R"(service_prefix "" { policy = "write" }
                               node_prefix "" { policy = "read" }
                               agent_prefix "" { policy = "read" })";
  cli.dir.write("token", cli.consul.make_token(rules).reveal());
  cli.dir.write("web.hcl", definition("web") + definition("dropped"));
  const auto sync = cli.start({"run", "web.hcl", "--token-file", "token"});
  REQUIRE(eventually([&] { return cli.passing("dropped") == 1; }));
  cli.dir.write("web.hcl", definition("web"));
  REQUIRE(wait_for_log(*sync, "removed"));

  // The catalog is now as the agent leaves it when the token is deleted before it has passed the removal on.
  cli.put("/v1/catalog/register",
          {{"Node", RealConsul::node}, {"SkipNodeUpdate", true}, {"Service", {{"Service", "dropped"}}}});
  REQUIRE(cli.passing("dropped") == 1);
  cli.dir.write("token", cli.consul.make_token(rules).reveal());
  CHECK(eventually([&] { return cli.consul.get("/v1/catalog/service/dropped").body.starts_with("[]"); }));
  CHECK(cli.wait_for_services({"web"}));
}

REAL_CONSUL_TEST("a sick agent loses no service, and does not delay the exit") {
  CliFixture cli;
  cli.dir.write("web.hcl", definition("web"));
  const struct {
    std::string name;
    http::Server::Handler answer;
  } rows[] = {
      {"resets",
       [](const http::Request&) { return http::Reply{.delivery = http::Reply::Delivery::dropped}; }},
      {"throttles", [](const http::Request&) { return http::Reply{429}; }},
      {"drips",
       [](const http::Request&) {
         return http::Reply{.body = std::string(100000, ' '), .delivery = http::Reply::Delivery::dripped};
       }},
      {"hangs",
       [](const http::Request& request) {
         http::pause(1h, request.stopping);
         return http::Reply{};
       }},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    cli.proxy.handle_with(cli.proxy.forward);
    const auto sync = cli.start({"run", "web.hcl", "--no-watch", "--listen", cli.listen});
    REQUIRE(cli.wait_until_ready());

    cli.proxy.handle_with(row.answer);
    cli.proxy.forget_requests();
    sync->signal(SIGHUP);
    REQUIRE(eventually([&] { return cli.proxy.reads() > 0; }));
    CHECK(cli.page("/status").status == 200);
    sync->signal(SIGTERM);
    CHECK(sync->wait().status == 0);
    CHECK(cli.proxy.writes() == 0);
  }
  CHECK(cli.passing("web") == 1);
}

REAL_CONSUL_TEST("a chosen ID stays with its owner until that lets it go") {
  const CliFixture cli;
  cli.dir.write("a.hcl", definition("web", "tags = [\"a\"]"));
  cli.dir.write("b.hcl", definition("web", "tags = [\"b\"]") + definition("other"));
  const auto first = cli.start({"run", "a.hcl", "--sidecar", "--owner", "a", "--shutdown-delay", "0"});
  REQUIRE(cli.wait_for_services({"web"}));
  const auto second = cli.start({"run", "b.hcl", "--listen", cli.listen});
  CHECK(cli.wait_for_services({"web", "other"}));
  CHECK(wait_for_log(*second, "\"a\""));
  CHECK(cli.page("/metrics").body == containing(R"(consul_sync_service_failing{id="web",service="web"} 1)"));
  CHECK(cli.service("web").tags == Tags{"a"});

  first->signal(SIGTERM);
  CHECK(first->wait().status == 0);
  CHECK(cli.wait_until_ready());
  CHECK(cli.service("web").tags == Tags{"b"});
}

REAL_CONSUL_TEST("two processes with one owner that cannot see each other are told that they fight") {
  const CliFixture cli;
  cli.dir.write("a.hcl", definition("web", "tags = [\"a\"]"));
  cli.dir.write("b.hcl", definition("web", "tags = [\"b\"]"));
  const auto first = cli.start({"run", "a.hcl", "--owner", "twin"});
  const auto second = cli.start({"run", "b.hcl", "--owner", "twin", "--http-addr", cli.consul.address()});
  CHECK(eventually([&] { return first->err() + second->err() == containing("same owner \"twin\""); }));
}

REAL_CONSUL_TEST("run --sidecar drains at SIGTERM, and says so if it could not") {
  CliFixture cli{ConsulOptions{}};
  cli.bypass_proxy();
  cli.dir.write("web.hcl", definition("web"));
  Words args{"run",      "web.hcl",  "--sidecar",        "--owner", "pod",
             "--listen", cli.listen, "--shutdown-delay", "1h"};
  auto sync = cli.start(args);
  REQUIRE(cli.wait_until_ready());
  CHECK(cli.check("consul-sync lease").health == Health::passing);
  sync->signal(SIGTERM);
  CHECK(wait_for_log(*sync, "waiting 1h"));
  CHECK(cli.service_ids().empty());
  CHECK(cli.page("/readyz").status == 503);
  CHECK(eventually([&] {
    sync->signal(SIGINT);
    return !sync->running();
  }));
  CHECK(sync->wait().status == 0);

  args.back() = "0";
  sync = cli.start(args);
  REQUIRE(cli.wait_until_ready());
  cli.consul.kill();
  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 1);
  CHECK(sync->err() == containing("\"web\" is not removed"));
  CHECK(sync->err() == containing(R"(consul-sync purge --owner "pod" --yes)"));
}

REAL_CONSUL_TEST("scripts run here only when that is enabled") {
  const CliFixture cli;
  cli.dir.write("status", "0");
  cli.dir.write("d/db.json",
                R"json({"service": {"name": "db", "check": {"name": "db-script", "interval": "1s",
    "args": ["sh", "-c", "printf 'caf\\351'; exit $(cat status)"]}}})json");
  cli.dir.write("d/web.nomad", R"(job "web" {
  group "web" {
    task "t" {
      driver = "exec"
      service {
        name = "web"
        check {
          name     = "web-script"
          type     = "script"
          command  = "printenv"
          args     = ["NOMAD_JOB_NAME"]
          interval = "1s"
          timeout  = "30s"
        }
      }
    }
  }
})");
  auto sync = cli.start({"run", "d", "--owner", "me"});
  CHECK(wait_for_log(*sync, "--enable-script-checks"));
  CHECK(wait_for_log(*sync, "Scripts are disabled"));
  CHECK(cli.services().empty());

  sync.reset();
  sync = cli.start({"run", "d", "--owner", "me", "--enable-script-checks"});
  CHECK(eventually([&] { return cli.passing("web") == 1 && cli.passing("db") == 1; }));
  CHECK(cli.check("web-script").output == "web\n");
  CHECK(cli.check("db-script").output == "caf\ufffd");
  cli.dir.write("status", "1");
  CHECK(eventually([&] { return cli.check("db-script").health == Health::warning; }));
  CHECK(occurrences(sync->err(), "--enable-script-checks") == 0);
}

}  // namespace
}  // namespace consul_sync::testing
