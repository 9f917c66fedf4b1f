#include <algorithm>

#include <fmt/format.h>

#include "e2e/bench.h"

namespace consul_sync::testing {
namespace {

using Counts = std::vector<std::size_t>;

REAL_CONSUL_TEST("editing a tag or a meta value is one write, and the service never stops passing") {
  Bench bench;
  Json web{{"name", "web"}, {"tags", {"v1"}}, {"meta", {{"version", "1"}}}, {"check", {{"ttl", "1h"}}}};
  bench.dir.write("s.json", definitions({web}));
  bench.ok({"apply", "s.json"});
  bench.put("/v1/agent/check/pass/service:web");

  for (const auto& edit : {Json{{"tags", {"v2"}}}, Json{{"meta", {{"version", "2"}}}}}) {
    web.update(edit);
    bench.dir.write("s.json", definitions({web}));
    CHECK(bench.passing_throughout("web", {"apply", "s.json"}) == Counts{1});
  }
  CHECK(bench.services()["web"]["Meta"]["version"] == "2");
}

REAL_CONSUL_TEST("a service with a critical check is never seen passing, as it comes or as it goes") {
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"check", {{"ttl", "1h"}}}}}));
  CHECK(bench.passing_throughout("web", {"apply", "s.json"}) == Counts{0});
  bench.dir.write("s.json", definitions({{{"name", "other"}}}));
  CHECK(bench.passing_throughout("web", {"apply", "s.json"}) == Counts{0, 0});
  CHECK(bench.names() == Words{"other"});
}

REAL_CONSUL_TEST("editing a passing check, or renaming its task, leaves no gap and no old check") {
  Bench bench;
  const StubServer site;
  auto job = job_with(R"(check {
    name     = "alive"
    type     = "http"
    path     = "/"
    interval = "1s"
    timeout  = "30s"
  })");
  const auto port = fmt::format("http={}", site.port());
  bench.dir.write("web.hcl", job);
  CHECK(bench.ok({"apply", "web.hcl", "--port", port, "--wait", "50s"}).out ==
        containing("Passing in the catalog"));

  const std::pair<const char*, const char*> edits[] = {{R"("1s")", R"("1h")"},
                                                       {"alive", "well"},
                                                       {R"(type     = "http")", R"(type = "tcp")"},
                                                       {"server", "renamed"}};
  for (const auto& edit : edits) {
    CAPTURE(edit.second);
    job = replaced(job, edit.first, edit.second);
    bench.dir.write("web.hcl", job);
    CHECK(std::ranges::count(bench.passing_throughout("web", {"apply", "web.hcl", "--port", port}), 0U) == 0);
    CHECK(bench.services().size() == 1);
    CHECK(bench.checks().size() == 1);
  }
  CHECK(bench.checks().front()["Type"] == "tcp");
}

REAL_CONSUL_TEST("a check that changes type under a chosen ID keeps its health and loses its old probe") {
  Bench bench;
  StubServer site;
  StubServer witness;
  const auto probed = [](const char* name, const StubServer& server) {
    return Json{{"name", name}, {"check", {{"http", server.url()}, {"interval", "1s"}}}};
  };
  bench.dir.write("s.json", definitions({probed("web", site), probed("witness", witness)}));
  bench.ok({"apply", "s.json", "--wait", "50s"});

  bench.dir.write("s.json",
                  definitions({{{"name", "web"}, {"check", {{"ttl", "1h"}}}}, probed("witness", witness)}));
  CHECK(std::ranges::count(bench.passing_throughout("web", {"apply", "s.json"}), 0U) == 0);
  CHECK(bench.checks().size() == 2);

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
  Bench bench;
  bench.dir.write("s.json", definitions({{{"name", "web"}, {"check", ttl("passing")}}}));
  bench.ok({"apply", "s.json"});
  bench.put("/v1/agent/service/maintenance/web?enable=true");
  bench.put("/v1/agent/check/register", {{"Name", "theirs"}, {"ServiceID", "web"}, {"TTL", "1h"}});

  bench.dir.write("s.json", definitions({{{"name", "web"}, {"tags", {"new"}}, {"check", ttl("passing")}}}));
  bench.ok({"apply", "s.json"});
  CHECK(bench.services()["web"]["Tags"] == Json{"new"});
  CHECK(bench.checks().contains("_service_maintenance:web"));
  CHECK(bench.checks().contains("theirs"));
}

}  // namespace
}  // namespace consul_sync::testing
