#include "e2e/bench.h"
#include "model/ids.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("status gives each reason why a registered service gets no traffic") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"port", 80}, {"check", ttl("passing")}}}));
  bench.put("/v1/agent/service/register", {{"Name", "unowned"}});
  bench.ok({"apply", "s.json", "--owner", "me"});
  CHECK(bench.ok({"status", "--wait", "50s"}).out ==
        "Owner me\n  serving      \"web\" on port 80, passing\n\n1 service: 1 serving.\n");

  bench.put("/v1/agent/check/update/service:web",
            {{"Status", "critical"}, {"Output", "disk\x1b[2J full\nagain"}});
  CHECK(bench.ok({"status"}).out == containing("is critical\n      | disk\\x1b[2J full\n      | again\n"));
  CHECK(bench.causes("web") == Words{"check_failing"});
  bench.put("/v1/agent/check/pass/service:web");

  bench.ok({"maint", "enable", "web", "--reason", "disk swap"});
  bench.put("/v1/agent/maintenance?enable=true");
  CHECK(bench.ok({"status"}).out == containing("disk swap"));
  CHECK(bench.causes("web") == Words{"maintenance", "node_maintenance"});
  bench.ok({"maint", "disable", "web"});
  bench.put("/v1/agent/maintenance?enable=false");

  bench.put("/v1/agent/check/register",
            {{"ID", lease_check_id("web").str()}, {"Name", "lease"}, {"ServiceID", "web"}, {"TTL", "1h"}});
  bench.put("/v1/agent/check/register", {{"Name", "memory"}, {"TTL", "1h"}});
  CHECK(bench.causes("web") == Words{"lease_lapsed", "node_check_failing"});
}

REAL_CONSUL_TEST("with an input, status finds the services that the agent lacks or has otherwise") {
  Bench bench;
  const auto job = job_with(R"(tags = ["v1"])");
  bench.dir.write("web.hcl", job);
  CHECK(bench.causes("web", {"web.hcl"}) == Words{"not_registered"});

  bench.ok({"apply", "web.hcl", "--port", "http=80"});
  CHECK(bench.causes("web", {"web.hcl"}).empty());
  CHECK(bench.ok({"status", "web.hcl", "--owner", "other"}).out ==
        containing(R"("job:default/shop" has a service)"));
  bench.dir.write("web.hcl", replaced(job, "v1", "v2"));
  CHECK(bench.ok({"status", "web.hcl", "--port", "http=80"}).out ==
        containing("differs from the input in tags"));

  bench.dir.write(
      "web.hcl",
      replaced(job, "driver =",
               "constraint {\nattribute = \"${attr.kernel.name}\"\nvalue = \"plan9\"\n}\ndriver ="));
  CHECK(bench.ok({"apply", "web.hcl"}).err == containing("plan9"));
  CHECK(bench.services().empty());
  CHECK(bench.causes("web", {"web.hcl"}) == Words{"filtered"});
  CHECK(bench.ok({"status", "web.hcl"}).out == containing("linux"));
}

REAL_CONSUL_TEST("a wait ends when the service passes, or else says what held it up") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("warning")}}}));
  CHECK(bench.run({"status", "--wait", "0"}).err == containing("no service is registered"));
  const auto timed_out = bench.run({"apply", "s.json", "--wait", "100ms"});
  CHECK(timed_out.status == 1);
  CHECK(timed_out.err ==
        containing("after 100ms:\n  \"web\"\n    - check \"Service 'web' check\" is warning"));

  bench.proxy.forget_requests();
  const Process waiting{{.args = {BUILD_DIR "/consul-sync", "status", "--wait", "1h"}, .env = bench.env}};
  REQUIRE(eventually([&] { return bench.proxy.reads() > 4; }));
  CHECK(waiting.running());
  bench.put("/v1/agent/check/pass/service:web");
  CHECK(waiting.wait().status == 0);
}

REAL_CONSUL_TEST("a service that the agent has and the catalog has lost is reported") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  bench.ok({"apply", "s.json"});
  // Each read of the catalog follows a fresh loss, so the agent's own repairs cannot end the test early.
  bench.proxy.handle_with([&](const http::Request& request) {
    if (request.path.starts_with("/v1/catalog/"))
      bench.consul.put("/v1/catalog/deregister",
                       Json{{"Node", RealConsul::node}, {"ServiceID", "web"}}.dump());
    return bench.proxy.forward(request);
  });
  CHECK(bench.causes("web") == Words{"not_in_catalog"});
  const auto waited = bench.run({"apply", "s.json", "--wait", "0"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing("the agent has it, but the catalog does not"));
}

REAL_CONSUL_TEST("an agent with no servers takes a service, and a wait does not pass") {
  Bench bench{{.no_servers = true}};
  bench.dir.write("s.json", definitions({{{"name", "web"}}}));
  const auto waited = bench.run({"apply", "s.json", "--wait", "0"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing("No known Consul servers"));
  CHECK(bench.causes("web") == Words{"catalog_unreadable"});
}

}  // namespace
}  // namespace consul_sync::testing
