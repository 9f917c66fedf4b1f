#include <algorithm>

#include <fmt/format.h>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

using Counts = std::vector<std::size_t>;

REAL_CONSUL_TEST("editing a tag or a meta value is one write, and the service never stops passing") {
  CliFixture cli;
  Json web{{"name", "web"}, {"tags", {"v1"}}, {"meta", {{"version", "1"}}}, {"check", {{"ttl", "1h"}}}};
  cli.dir.write("s.json", definitions({web}));
  cli.run_ok({"apply", "s.json"});
  cli.put("/v1/agent/check/pass/service:web");

  for (const auto& edit : {Json{{"tags", {"v2"}}}, Json{{"meta", {{"version", "2"}}}}}) {
    web.update(edit);
    cli.dir.write("s.json", definitions({web}));
    CHECK(cli.passing_after_each_write("web", {"apply", "s.json"}) == Counts{1});
  }
  CHECK(cli.services()["web"]["Meta"]["version"] == "2");
}

REAL_CONSUL_TEST("a service with a critical check is never seen passing, as it comes or as it goes") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", {{"ttl", "1h"}}}}}));
  CHECK(cli.passing_after_each_write("web", {"apply", "s.json"}) == Counts{0});
  cli.dir.write("s.json", definitions({{{"name", "other"}}}));
  CHECK(cli.passing_after_each_write("web", {"apply", "s.json"}) == Counts{0, 0});
  CHECK(cli.service_names() == Names{"other"});
}

REAL_CONSUL_TEST("editing a passing check, or renaming its task, leaves no gap and no old check") {
  CliFixture cli;
  const StubServer site;
  auto job = job_with(R"(check {
    name     = "alive"
    type     = "http"
    path     = "/"
    interval = "1s"
    timeout  = "30s"
  })");
  const auto port = fmt::format("http={}", site.port());
  cli.dir.write("web.hcl", job);
  CHECK(cli.run_ok({"apply", "web.hcl", "--port", port, "--wait", "50s"}).out ==
        containing("Passing in the catalog"));

  const std::pair<const char*, const char*> edits[] = {{R"("1s")", R"("1h")"},
                                                       {"alive", "well"},
                                                       {R"(type     = "http")", R"(type = "tcp")"},
                                                       {"server", "renamed"}};
  for (const auto& edit : edits) {
    CAPTURE(edit.second);
    job = replaced(job, edit.first, edit.second);
    cli.dir.write("web.hcl", job);
    CHECK(std::ranges::count(cli.passing_after_each_write("web", {"apply", "web.hcl", "--port", port}), 0U) ==
          0);
    CHECK(cli.services().size() == 1);
    CHECK(cli.checks().size() == 1);
  }
  CHECK(cli.checks().front()["Type"] == "tcp");
}

REAL_CONSUL_TEST("a check that changes type under a chosen ID keeps its health and loses its old probe") {
  CliFixture cli;
  StubServer site;
  StubServer witness;
  const auto probed = [](const char* name, const StubServer& server) {
    return Json{{"name", name}, {"check", {{"http", server.url()}, {"interval", "1s"}}}};
  };
  cli.dir.write("s.json", definitions({probed("web", site), probed("witness", witness)}));
  cli.run_ok({"apply", "s.json", "--wait", "50s"});

  cli.dir.write("s.json",
                definitions({{{"name", "web"}, {"check", {{"ttl", "1h"}}}}, probed("witness", witness)}));
  CHECK(std::ranges::count(cli.passing_after_each_write("web", {"apply", "s.json"}), 0U) == 0);
  CHECK(cli.checks().size() == 2);

  // The witness has the old interval, so its probes measure out the time in which the old one would come.
  const auto await_probes = [&](std::size_t count) {
    witness.forget_requests();
    REQUIRE(eventually([&] { return witness.reads() >= count; }));
  };
  await_probes(1);
  site.forget_requests();
  await_probes(2);
  CHECK(site.reads() == 0);
}

REAL_CONSUL_TEST("maintenance mode and another tool's check survive an edit") {
  CliFixture cli;
  cli.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  cli.run_ok({"apply", "s.json"});
  cli.put("/v1/agent/service/maintenance/web?enable=true");
  cli.put("/v1/agent/check/register", {{"Name", "theirs"}, {"ServiceID", "web"}, {"TTL", "1h"}});

  cli.dir.write("s.json", definitions({{{"name", "web"}, {"tags", {"new"}}, {"check", ttl("passing")}}}));
  cli.run_ok({"apply", "s.json"});
  CHECK(cli.services()["web"]["Tags"] == Json{"new"});
  CHECK(cli.checks().contains("_service_maintenance:web"));
  CHECK(cli.checks().contains("theirs"));
}

}  // namespace
}  // namespace consul_sync::testing
