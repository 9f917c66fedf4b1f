#include <csignal>

#include "e2e/stage.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

constexpr auto write_web = R"(service "web" { policy = "write" })";

void check_repairs(const Stage& stage) {
  REQUIRE(stage.consul.put("/v1/agent/service/deregister/web").status == 200);
  CHECK(stage.comes_to({"web"}));
  REQUIRE(stage.consul.put("/v1/agent/check/deregister/service:web").status == 200);
  CHECK(eventually([&] { return stage.check_ids() == Names{"service:web"}; }));
}

REAL_CONSUL_TEST("a deleted service or check is back without the periodic pass") {
  const Stage stage;
  stage.dir.write("web.hcl", definition("web"));
  const auto sync = stage.start({"run", "web.hcl", "--resync-interval", "1h", "--listen", stage.listen});
  REQUIRE(stage.becomes_ready());
  check_repairs(stage);
  CHECK(eventually([&] { return stage.page("/metrics").body == containing("{kind=\"repaired\"} 2\n"); }));
}

REAL_CONSUL_TEST("the log names a missing token; without node:read it names the rule, and passes repair") {
  Stage stage{{.acls = true}};
  stage.dir.write("web.hcl", definition("web"));
  CHECK(logs(*stage.start({"run", "web.hcl"}), "no token is set"));

  stage.env["CONSUL_HTTP_TOKEN"] = stage.consul.make_token(write_web).reveal();
  const auto sync = stage.start({"run", "web.hcl", "--resync-interval", "1s", "--listen", stage.listen});
  REQUIRE(stage.becomes_ready());
  CHECK(logs(*sync, "cannot watch"));
  check_repairs(stage);
  CHECK(occurrences(sync->err(), "cannot watch") == 1);
  CHECK(occurrences(sync->err(), R"(node "test-node" { policy = "read" })") == 1);
  CHECK(stage.page("/metrics").body == containing("consul_sync_watching 0\n"));
}

REAL_CONSUL_TEST("an agent that restarts empty gets everything back") {
  Stage stage;
  stage.dir.write("web.hcl", definition("web"));
  const auto with_watches =
      stage.start({"run", "web.hcl", "--resync-interval", "1h", "--listen", stage.listen});
  // Only a failed heartbeat can tell this one.
  const auto with_lease = stage.start({"exec", "--name", "api", "--lease", "2s", "--no-watch",
                                       "--resync-interval", "1h", "--", "sleep", "600"});
  REQUIRE(stage.comes_to({"web", "api"}));

  stage.consul.kill();
  CHECK(eventually([&] { return stage.page("/readyz").status == 503; }));
  CHECK(stage.page("/healthz").status == 200);
  stage.consul.restart(RealConsul::Data::wiped);
  CHECK(stage.comes_to({"web", "api"}));
  CHECK(stage.becomes_ready());

  stage.consul.put("/v1/agent/service/deregister/" + stage.service("api").id.str());
  CHECK(stage.comes_to({"web", "api"}));
}

REAL_CONSUL_TEST("after the token is rotated the catalog keeps following, with no restart") {
  Stage stage{{.acls = true}};
  const auto old_token = stage.consul.make_token(write_web);
  const auto new_token = stage.consul.make_token(write_web);
  stage.dir.write("token", old_token.reveal() + "\n");
  stage.dir.write("web.hcl", definition("web"));
  const auto sync = stage.start({"run", "web.hcl", "--token-file", "token"});
  REQUIRE(eventually([&] { return stage.passing("web") == 1; }));

  stage.dir.write("token", new_token.reveal() + "\n");
  stage.consul.delete_token(old_token);
  CHECK(logs(*sync, "again"));
  REQUIRE(stage.consul.put("/v1/agent/check/fail/service:web").status == 200);
  CHECK(eventually([&] { return stage.passing("web") == 0; }));
  CHECK(occurrences(sync->err(), old_token.reveal()) + occurrences(sync->err(), new_token.reveal()) == 0);
}

REAL_CONSUL_TEST("a service that is dropped as the token is rotated leaves the catalog too") {
  Stage stage{{.acls = true}};
  const std::string rules = R"(service_prefix "" { policy = "write" })";
  const auto old_token = stage.consul.make_token(rules);
  const auto new_token = stage.consul.make_token(rules);
  stage.dir.write("token", old_token.reveal());
  stage.dir.write("web.hcl", definition("web") + definition("dropped"));
  const auto sync = stage.start({"run", "web.hcl", "--token-file", "token"});
  REQUIRE(eventually([&] { return stage.passing("dropped") == 1; }));

  stage.dir.write("web.hcl", definition("web"));
  stage.dir.write("token", new_token.reveal());
  stage.consul.delete_token(old_token);
  CHECK(eventually([&] { return stage.passing("dropped") == 0; }));
  CHECK(stage.comes_to({"web"}));
}

REAL_CONSUL_TEST("a sick agent loses no service, and does not delay the exit") {
  Stage stage;
  stage.dir.write("web.hcl", definition("web"));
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
    RecordingProxy proxy{stage.consul.address()};
    stage.address = proxy.address();
    const auto sync = stage.start({"run", "web.hcl", "--no-watch", "--listen", stage.listen});
    REQUIRE(stage.becomes_ready());

    proxy.handle_with(row.answer);
    proxy.forget_requests();
    sync->signal(SIGHUP);
    REQUIRE(eventually([&] { return proxy.reads() > 0; }));
    CHECK(stage.page("/status").status == 200);
    sync->signal(SIGTERM);
    CHECK(sync->wait().status == 0);
    CHECK(proxy.writes() == 0);
  }
  CHECK(stage.passing("web") == 1);
}

REAL_CONSUL_TEST("a chosen ID stays with its owner until that lets it go") {
  const Stage stage;
  stage.dir.write("a.hcl", definition("web", "tags = [\"a\"]"));
  stage.dir.write("b.hcl", definition("web", "tags = [\"b\"]") + definition("other"));
  const auto first = stage.start({"run", "a.hcl", "--sidecar", "--owner", "a", "--shutdown-delay", "0"});
  REQUIRE(stage.comes_to({"web"}));
  const auto second = stage.start({"run", "b.hcl", "--listen", stage.listen});
  CHECK(stage.comes_to({"web", "other"}));
  CHECK(logs(*second, "\"a\""));
  CHECK(stage.page("/metrics").body ==
        containing(R"(consul_sync_service_failing{id="web",service="web"} 1)"));
  CHECK(stage.service("web").tags == Tags{"a"});

  first->signal(SIGTERM);
  CHECK(first->wait().status == 0);
  CHECK(stage.becomes_ready());
  CHECK(stage.service("web").tags == Tags{"b"});
}

REAL_CONSUL_TEST("two processes with one owner are told that they fight") {
  const Stage stage;
  stage.dir.write("a.hcl", definition("web", "tags = [\"a\"]"));
  stage.dir.write("b.hcl", definition("web", "tags = [\"b\"]"));
  const auto first = stage.start({"run", "a.hcl", "--owner", "twin"});
  const auto second = stage.start({"run", "b.hcl", "--owner", "twin"});
  CHECK(eventually([&] { return first->err() + second->err() == containing("same owner \"twin\""); }));
}

REAL_CONSUL_TEST("run --sidecar drains at SIGTERM, and says so if it could not") {
  Stage stage;
  stage.dir.write("web.hcl", definition("web"));
  Words args{"run",      "web.hcl",    "--sidecar",        "--owner", "pod",
             "--listen", stage.listen, "--shutdown-delay", "1h"};
  auto sync = stage.start(args);
  REQUIRE(stage.becomes_ready());
  CHECK(stage.check("consul-sync lease").health == Health::passing);
  sync->signal(SIGTERM);
  CHECK(logs(*sync, "waiting 1h"));
  CHECK(stage.service_ids().empty());
  CHECK(stage.page("/readyz").status == 503);
  CHECK(eventually([&] {
    sync->signal(SIGINT);
    return !sync->running();
  }));
  CHECK(sync->wait().status == 0);

  args.back() = "0";
  sync = stage.start(args);
  REQUIRE(stage.becomes_ready());
  stage.consul.kill();
  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 1);
  CHECK(sync->err() == containing("\"web\" is not removed"));
  CHECK(sync->err() == containing(R"(consul-sync purge --owner "pod" --yes)"));
}

REAL_CONSUL_TEST("scripts run here only when that is enabled") {
  const Stage stage;
  stage.dir.write("status", "0");
  stage.dir.write("d/db.json",
                  R"json({"service": {"name": "db", "check": {"name": "db-script", "interval": "1s",
    "args": ["sh", "-c", "printf 'caf\\351'; exit $(cat status)"]}}})json");
  stage.dir.write("d/web.nomad", R"(job "web" {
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
  auto sync = stage.start({"run", "d", "--owner", "me"});
  CHECK(logs(*sync, "--enable-script-checks"));
  CHECK(logs(*sync, "Scripts are disabled"));
  CHECK(stage.comes_to({"web"}));
  CHECK(stage.check("web-script").output.empty());

  sync.reset();
  sync = stage.start({"run", "d", "--owner", "me", "--enable-script-checks"});
  CHECK(eventually([&] { return stage.passing("web") == 1 && stage.passing("db") == 1; }));
  CHECK(stage.check("web-script").output == "web\n");
  CHECK(stage.check("db-script").output == "caf\ufffd");
  stage.dir.write("status", "1");
  CHECK(eventually([&] { return stage.check("db-script").health == Health::warning; }));
  CHECK(occurrences(sync->err(), "--enable-script-checks") == 0);
}

}  // namespace
}  // namespace consul_sync::testing
