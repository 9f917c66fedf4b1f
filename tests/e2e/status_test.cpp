#include "e2e/desk.h"
#include "model/ids.h"

namespace consul_sync::testing {
namespace {

REAL_CONSUL_TEST("status gives each reason why a registered service gets no traffic") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "web"}, {"port", 80}, {"check", ttl("passing")}}}));
  desk.put("/v1/agent/service/register", {{"Name", "unowned"}});
  desk.ok({"apply", "s.json", "--owner", "me"});
  CHECK(desk.ok({"status", "--wait", "50s"}).out ==
        "Owner me\n  serving      \"web\" on port 80, passing\n\n1 service: 1 serving.\n");

  desk.put("/v1/agent/check/update/service:web",
           {{"Status", "critical"}, {"Output", "disk\x1b[2J full\nagain"}});
  CHECK(desk.ok({"status"}).out == containing("is critical\n      | disk\\x1b[2J full\n      | again\n"));
  CHECK(desk.causes("web") == Words{"check_failing"});
  desk.put("/v1/agent/check/pass/service:web");

  desk.ok({"maint", "enable", "web", "--reason", "disk swap"});
  desk.put("/v1/agent/maintenance?enable=true");
  CHECK(desk.ok({"status"}).out == containing("disk swap"));
  CHECK(desk.causes("web") == Words{"maintenance", "node_maintenance"});
  desk.ok({"maint", "disable", "web"});
  desk.put("/v1/agent/maintenance?enable=false");

  desk.put("/v1/agent/check/register",
           {{"ID", lease_check_id("web").str()}, {"Name", "lease"}, {"ServiceID", "web"}, {"TTL", "1h"}});
  desk.put("/v1/agent/check/register", {{"Name", "memory"}, {"TTL", "1h"}});
  CHECK(desk.causes("web") == Words{"lease_lapsed", "node_check_failing"});
}

REAL_CONSUL_TEST("with an input, status finds the services that the agent lacks or has otherwise") {
  ConsulDesk desk;
  const auto job = job_with(R"(tags = ["v1"])");
  desk.dir.write("web.hcl", job);
  CHECK(desk.causes("web", {"web.hcl"}) == Words{"not_registered"});

  desk.ok({"apply", "web.hcl", "--port", "http=80"});
  CHECK(desk.causes("web", {"web.hcl"}).empty());
  CHECK(desk.ok({"status", "web.hcl", "--owner", "other"}).out ==
        containing(R"("job:default/shop" has a service)"));
  desk.dir.write("web.hcl", replaced(job, "v1", "v2"));
  CHECK(desk.ok({"status", "web.hcl", "--port", "http=80"}).out ==
        containing("differs from the input in tags"));

  desk.dir.write(
      "web.hcl",
      replaced(job, "driver =",
               "constraint {\nattribute = \"${attr.kernel.name}\"\nvalue = \"plan9\"\n}\ndriver ="));
  CHECK(desk.ok({"apply", "web.hcl"}).err == containing("plan9"));
  CHECK(desk.services().empty());
  CHECK(desk.causes("web", {"web.hcl"}) == Words{"filtered"});
  CHECK(desk.ok({"status", "web.hcl"}).out == containing("linux"));
}

REAL_CONSUL_TEST("a wait ends when the service passes, or else says what held it up") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("warning")}}}));
  CHECK(desk.run({"status", "--wait", "0"}).err == containing("no service is registered"));
  const auto timed_out = desk.run({"apply", "s.json", "--wait", "100ms"});
  CHECK(timed_out.status == 1);
  CHECK(timed_out.err ==
        containing("after 100ms:\n  \"web\"\n    - check \"Service 'web' check\" is warning"));

  desk.proxy.forget_requests();
  const auto waiting = desk.start("consul-sync status --wait 1h");
  REQUIRE(eventually([&] { return desk.proxy.reads() > 4; }));
  CHECK(waiting->running());
  desk.put("/v1/agent/check/pass/service:web");
  CHECK(waiting->wait().status == 0);
}

REAL_CONSUL_TEST("a service that the agent has and the catalog has lost is reported") {
  ConsulDesk desk;
  desk.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  desk.ok({"apply", "s.json"});
  // Each read of the catalog follows a fresh loss, so the agent's own repairs cannot end the test early.
  desk.proxy.handle_with([&](const http::Request& request) {
    if (request.path.starts_with("/v1/catalog/")) {
      desk.consul.put("/v1/catalog/deregister",
                      Json{{"Node", RealConsul::node}, {"ServiceID", "web"}}.dump());
    }
    return desk.proxy.forward(request);
  });
  CHECK(desk.causes("web") == Words{"not_in_catalog"});
  const auto waited = desk.run({"apply", "s.json", "--wait", "0"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing("the agent has it, but the catalog does not"));
}

REAL_CONSUL_TEST("an agent with no servers takes a service, and a wait does not pass") {
  ConsulDesk desk{{.no_servers = true}};
  desk.dir.write("s.json", definitions({{{"name", "web"}}}));
  const auto waited = desk.run({"apply", "s.json", "--wait", "0"});
  CHECK(waited.status == 1);
  CHECK(waited.err == containing("No known Consul servers"));
  CHECK(desk.causes("web") == Words{"catalog_unreadable"});
}

}  // namespace
}  // namespace consul_sync::testing
