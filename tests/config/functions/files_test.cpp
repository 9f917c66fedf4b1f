#include <filesystem>
#include <vector>

#include <sys/resource.h>
#include <sys/stat.h>

#include "config/functions/functions.h"
#include "config/hcl/evaluating.h"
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

TEST_CASE("a file over the size limit is refused by name, even inside try") {
  const consul_sync::testing::TempDir folder;
  std::filesystem::resize_file(folder.write("big", ""), limits::source_bytes + 1);
  const Scope scope{{.functions = functions::nomad(), .directory = folder.path()}};
  CHECK(outcome(R"(try(file("big"), ""))", scope).ends_with(R"(big" is larger than the limit of 32 MiB)"));
}

TEST_CASE("a read that fails for a moment is reported, and gives no fallback or partial result") {
  const consul_sync::testing::TempDir folder;
  folder.write("a", "text");
  int failed_reads = 0;
  const Scope scope{{.functions = functions::nomad(), .directory = folder.path(), .on_unreadable = [&] {
                       ++failed_reads;
                     }}};
  const auto read_both = [&] {
    return std::vector{outcome(R"(try(file("a"), ""))", scope), outcome(R"(fileset(".", "*"))", scope)};
  };
  CHECK(read_both() == std::vector<std::string>{R"("text")", R"(["a"])"});

  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
  const rlimit no_descriptors{0, usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &no_descriptors) == 0);
  const auto results = read_both();
  REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
  for (const auto& result : results) CHECK(result.ends_with("Too many open files"));
  CHECK(failed_reads == 2);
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
