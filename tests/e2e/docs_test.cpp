#include "e2e/bench.h"

namespace consul_sync::testing {
namespace {

/// Runs the page's `sh` blocks as one script, with a server of ours in place of each port that they name.
Finished run_page(Bench& bench, const std::string& page) {
  const StubServer site;
  const auto on_our_port = [&](const std::string& text) {
    return replaced(replaced(text, "6379", "8080"), "8080", std::to_string(site.port()));
  };
  for (const std::string file : {"examples/web.nomad.hcl", "examples/cache.hcl"})
    bench.dir.write(file, on_our_port(contents_of(SOURCE_DIR "/" + file)));

  const std::string opening = "```sh\n";
  const auto text = contents_of(SOURCE_DIR "/docs/" + page);
  std::string script;
  for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    script += text.substr(at, text.find("```", at) - at);
  }
  auto finished = bench.shell(on_our_port(script));
  REQUIRE_MESSAGE(finished.status == 0, finished.out, finished.err);
  return finished;
}

REAL_CONSUL_TEST("the commands in the command line's page work") {
  Bench bench;
  const auto out = run_page(bench, "cli.md").out;
  CHECK(out == containing("1 to change"));
  CHECK(out == containing(R"(in maintenance mode: "disk swap")"));
  CHECK(bench.services().empty());
}

REAL_CONSUL_TEST("the commands in the page on migrating work") {
  Bench bench;
  bench.put("/v1/agent/service/register", {{"Name", "old"}, {"ID", "myhost:web_1:80"}});
  bench.put("/v1/agent/service/register", {{"Name", "old"}, {"ID", "_nomad-executor-1-web"}});
  run_page(bench, "migrating.md");
  CHECK(bench.names() == Words{"cache", "web"});
  CHECK(bench.services()["cache"]["Meta"]["sync-owner"] == "edge");
}

void check_demo(const Desk& desk, const std::string& line, const std::string& edit) {
  const auto demo = desk.shell("BUILD_DIR='" BUILD_DIR "' " + line);
  REQUIRE_MESSAGE(demo.status == 0, demo.out, demo.err);
  CHECK(demo.out == containing("1 service: 1 serving"));
  CHECK(demo.out == containing(edit));
  CHECK(demo.out == containing("0 added, 1 changed"));
  CHECK(demo.out == containing("/v1/agent/services\n{}"));
}

REAL_CONSUL_TEST("the demo runs on Consul") {
  check_demo({}, "'" SOURCE_DIR "/scripts/demo' --no-build",
             R"(+ "urlprefix-shop.example.org:80/ redirect=301)");
}

TEST_CASE("the demo runs the user's own job, and leaves the file as it was") {
  const Desk desk;
  const auto job = job_with(R"(tags = ["mine"])");
  const auto file = desk.dir.write("my jobs/web.hcl", job);
  check_demo(desk, "PATH=/usr/bin:/bin '" SOURCE_DIR "/scripts/demo' --no-build 'my jobs/web.hcl'",
             R"(+ "demo")");
  CHECK(contents_of(file) == job);
}

}  // namespace
}  // namespace consul_sync::testing
