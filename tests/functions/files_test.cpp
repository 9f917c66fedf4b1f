#include <vector>

#include <sys/stat.h>

#include "config/functions/functions.h"
#include "hcl/evaluating.h"
#include "support/temp_dir.h"

namespace consul_sync::hcl::testing {
namespace {

TEST_CASE("files are read from the scope's folder") {
  const consul_sync::testing::TempDir folder;
  for (const auto* name : {"a b/é.txt", "a b/x.json", "a b/deep/er/y.txt", "z.txt"})
    folder.write(name, "one\r\n");
  folder.write("binary", "\xff");
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  check_outcomes(
      {
          {R"(file("a b/é.txt"))", R"("one\r\n")"},
          {R"(filebase64("binary"))", R"("/w==")"},
          {R"(file("binary"))", "1:6: file: the file is not UTF-8"},
          {R"([fileexists("z.txt"), fileexists("no/such")])", "[true,false]"},
          {R"([can(file("none")), can(file("pipe")), can(fileexists("a b"))])", "[false,false,false]"},
          {R"(fileset(".", "*.txt"))", R"(["z.txt"])"},
          {R"(fileset("a b", "?.{txt,json}"))", R"(["x.json","é.txt"])"},
          {R"(fileset(".", "a b/**/[x-z].*"))", R"(["a b/deep/er/y.txt","a b/x.json"])"},
          {R"(fileset(".", "*/*/*"))", "[]"},
          {R"(fileset("none", "**"))", "[]"},
      },
      {.functions = functions::nomad(), .directory = folder.path()});
}

TEST_CASE("each path that is looked at is reported, even a missing one") {
  const consul_sync::testing::TempDir folder;
  folder.write("sub/a", "");
  std::vector<std::string> seen;
  const Scope scope{{.functions = functions::nomad(),
                     .directory = folder.path(),
                     .on_file = [&](const std::string& path) { seen.push_back(path); }}};
  CHECK(outcome(R"([try(file("./none"), 1), fileset(".", "sub/*")])", scope) == R"([1,["sub/a"]])");
  CHECK(seen == std::vector{folder / "none", folder / "sub"});
}

TEST_CASE("without a folder no file is read, whatever its path") {
  const consul_sync::testing::TempDir folder;
  const auto path = to_json(Value::string(folder.write("a", "")));
  for (const auto& text : {"file(" + path + ")", "filebase64(" + path + ")", "fileexists(" + path + ")",
                           "fileset(" + path + ", \"*\")"}) {
    CHECK(outcome(text, Scope{{.functions = functions::nomad()}}).ends_with("files cannot be read here"));
  }
}

}  // namespace
}  // namespace consul_sync::hcl::testing
