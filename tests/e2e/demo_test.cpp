#include <chrono>
#include <filesystem>
#include <string>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

/// Runs the demo as on a machine with no Consul, where `micromamba` is a script with this body. Checks what
/// every run has in common, and returns the demo's output.
std::string run_demo(const CliRunner& cli, const std::string& micromamba, const std::string& arguments = "") {
  std::filesystem::permissions(cli.dir.write("micromamba", "#!/bin/sh\n" + micromamba),
                               std::filesystem::perms::owner_all);
  const auto demo = cli.start_shell(R"(
    export REAL_CONSUL=$(command -v consul) BUILD_DIR=')" BUILD_DIR
                                    R"(' XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp
    mkdir bin tmp
    ln -s /usr/bin/* bin
    rm -f bin/consul bin/micromamba
    mv micromamba bin
    PATH=$PWD/bin exec ')" SOURCE_DIR "/scripts/demo' --no-build " +
                                    arguments);
  const auto finished = demo->wait(std::chrono::minutes{5});
  REQUIRE_MESSAGE(finished.status == 0, finished.out, finished.err);
  for (const auto* text :
       {"1 service: 1 serving", "0 added, 1 changed", R"(in maintenance mode: "disk swap")",
        R"(repaired "web")", "/v1/agent/services\n{}"})
    CHECK(finished.out == containing(text));

  CHECK(std::filesystem::is_empty(cli.dir / "tmp"));
  // The fifth field is the process group. The demo's own entry stays until `demo` is destroyed.
  const auto in_its_group =
      cli.shell("cut -d' ' -f5 /proc/[0-9]*/stat | grep -cx " + std::to_string(demo->pid()));
  CHECK(in_its_group.out == "1\n");
  return finished.out;
}

REAL_CONSUL_TEST("the demo fetches Consul, and takes the example job through its life") {
  // The fifth argument of `micromamba create` is the prefix.
  const auto out = run_demo({}, R"(mkdir -p "$5/bin" && ln -s "$REAL_CONSUL" "$5/bin/consul")");
  CHECK(out == containing("Start a private Consul agent"));
  CHECK(out == containing(R"(+ "urlprefix-shop.example.org:80/ redirect=301)"));
  CHECK(out == containing(R"(check "home page" is critical)"));
}

TEST_CASE("without Consul the demo says that it uses the fake, and it leaves the user's own job as it was") {
  const CliRunner cli;
  const auto job = job_with(R"(tags = ["mine"])");
  const auto file = cli.dir.write("my jobs/web.hcl", job);
  const auto out = run_demo(cli, "exit 1", "'my jobs/web.hcl'");
  CHECK(out == containing("this demo uses the fake"));
  CHECK(out == containing(R"(+ "demo")"));
  CHECK(contents_of(file) == job);
}

}  // namespace
}  // namespace consul_sync::testing
