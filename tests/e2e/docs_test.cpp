#include "e2e/cli_fixture.h"
#include "support/pages.h"

namespace consul_sync::testing {
namespace {

/// Runs the page's `sh` blocks as one script, with a server of ours in place of each port that they name.
Finished run_page(CliFixture& cli, const std::string& page) {
  const StubServer site;
  const auto on_our_port = [&](const std::string& text) {
    return replaced(replaced(text, "6379", "8080"), "8080", std::to_string(site.port()));
  };
  for (const std::string file : {"examples/web.nomad.hcl", "examples/cache.hcl"})
    cli.dir.write(file, on_our_port(contents_of(SOURCE_DIR "/" + file)));

  auto finished = cli.shell(on_our_port(script_in(page)));
  REQUIRE_MESSAGE(finished.status == 0, finished.out, finished.err);
  return finished;
}

REAL_CONSUL_TEST("the commands in the command line's page work") {
  CliFixture cli;
  const auto out = run_page(cli, "docs/cli.md").out;
  CHECK(out == containing("1 to change"));
  CHECK(out == containing(R"(in maintenance mode: "disk swap")"));
  CHECK(cli.services().empty());
}

REAL_CONSUL_TEST("the commands in the page on migrating work") {
  CliFixture cli;
  cli.put("/v1/agent/service/register", {{"Name", "old"}, {"ID", "myhost:web_1:80"}});
  cli.put("/v1/agent/service/register", {{"Name", "old"}, {"ID", "_nomad-executor-1-web"}});
  run_page(cli, "docs/migrating.md");
  CHECK(cli.service_names() == Names{"cache", "web"});
  CHECK(cli.services()["cache"]["Meta"]["sync-owner"] == "edge");
}

}  // namespace
}  // namespace consul_sync::testing
