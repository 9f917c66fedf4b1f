#include <filesystem>

#include <doctest/doctest.h>
#include <re2/re2.h>

#include "support/pages.h"
#include "support/process.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("the commands and the scenario in the page on testing work") {
  constexpr auto page = "docs/testing.md";
  const TempDir dir;
  std::filesystem::create_directory_symlink(BUILD_DIR, dir / "build");
  dir.write("lost-answer.scenario", blocks_in(page, "scenario").at(0));
  auto script = script_in(page);
  REQUIRE(RE2::GlobalReplace(&script, R"(--runs \d+)", "--runs 2") > 0);

  const auto done = run({.args = {"bash", "-ec", script}, .cwd = dir.path()});
  REQUIRE_MESSAGE(done.status == 0, done.out, done.err);
  CHECK(done.out == containing("ok lost-answer.scenario"));
  CHECK(contents_of(dir / "failure.scenario") == containing("2 runs of 200 steps are clean"));
}

}  // namespace
}  // namespace consul_sync::testing
