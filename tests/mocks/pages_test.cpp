// What the pages on the harness and on embedding show is run here, or is part of a file that is run.

#include "support/pages.h"

#include <filesystem>
#include <string>

#include <doctest/doctest.h>
#include <re2/re2.h>

#include "support/ports.h"
#include "support/process.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

constexpr auto harness_page = "docs/harness.md";
constexpr auto embedding_page = "docs/embedding.md";

std::string rewritten(std::string text, const RE2& pattern, const std::string& replacement) {
  REQUIRE_MESSAGE(RE2::GlobalReplace(&text, pattern, replacement) > 0, pattern.pattern(), " is not there");
  return text;
}

void check_quotes(const char* page, const std::string& example) {
  const auto unindented = rewritten(contents_of(SOURCE_DIR "/examples/" + example), "\n  ", "\n");
  for (const auto& block : blocks_in(page, "cpp")) CHECK(unindented == containing(block));
}

TEST_CASE("the pages' C++ is quoted from the examples") {
  check_quotes(harness_page, "lost_request_test.cpp");
  check_quotes(embedding_page, "embed.cpp");
  check_quotes("README.md", "embed.cpp");
}

TEST_CASE("the commands in the page on the harness work") {
  const TempDir dir;
  std::filesystem::create_directory_symlink(BUILD_DIR, dir / "build");
  const auto script = rewritten(script_in(harness_page), "18500", std::to_string(free_port()));

  const auto done = run({.args = {"bash", "-ec", script}, .env = {{"no_proxy", "*"}}, .cwd = dir.path()});
  REQUIRE_MESSAGE(done.status == 0, done.out, done.err);
  CHECK(done.out == containing("2 passed, 0 failed"));
  CHECK(done.out == containing("no answer\n"));
  CHECK(done.out == containing(R"("Service":"web")"));
}

TEST_CASE("the page on embedding links as scripts/check-install does") {
  auto script = contents_of(SOURCE_DIR "/scripts/check-install");
  CHECK(script == containing("link embed consul-sync embed.cpp"));
  script = rewritten(script, R"re(( -W\w+)+ -o "\$1" "\$\{@:3\}"(.*)"\$2"\); \})re",
                     R"( -o embed embed.cpp\2consul-sync))");
  CHECK(script == containing(script_in(embedding_page)));
}

}  // namespace
}  // namespace consul_sync::testing
