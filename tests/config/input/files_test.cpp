#include <filesystem>
#include <string>

#include <sys/stat.h>

#include "config/input/jobs.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

using Paths = std::vector<std::filesystem::path>;

TEST_CASE("a directory stands for its visible inputs, a broken link among them") {
  const TempDir dir;
  for (const auto* name :
       {"b.json", "a b.nomad", "c.nomad.hcl", ".hidden.hcl", "d.hcl~", "notes.txt", "sub.hcl/e.hcl"}) {
    dir.write(name, "");
  }
  std::filesystem::create_symlink("gone", dir / "link.hcl");
  CHECK(must(input::expand(dir.path())) ==
        Paths{dir / "a b.nomad", dir / "b.json", dir / "c.nomad.hcl", dir / "link.hcl"});
  CHECK(must(input::expand(dir / "missing")) == Paths{dir / "missing"});
  CHECK(error_of(input::load(dir / "link.hcl", {})) == containing("link.hcl: No such file"));
}

TEST_CASE("a named pipe is left out of a directory, and is never waited for once streams are refused") {
  const TempDir dir;
  const auto job = dir.write("j.hcl", job_with_service(""));
  const auto pipe = dir / "pipe.json";
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  std::filesystem::create_symlink(pipe, dir / "link.json");
  std::vector<std::string> warnings;
  CHECK(must(input::expand(dir.path(), &warnings)) == Paths{job});
  CHECK(joined(warnings) == containing("pipe.json is skipped"));

  for (const auto& refused :
       {input::load(pipe, {.allow_streams = false}), input::load("-", {.allow_streams = false}),
        input::load(job, {.var_files = {pipe}, .allow_streams = false}),
        input::load(job, {.node_configs = {pipe}, .allow_streams = false})}) {
    CHECK(error_of(refused) == containing("not a regular file"));
  }
}

TEST_CASE("a file that could not be read is told apart from one that is invalid") {
  const TempDir dir;
  const auto job = dir.write("j.hcl", job_with_service(""));
  const auto is_unreadable = [](const std::filesystem::path& file, const input::Options& options = {}) {
    std::vector<input::Reads> reads;
    CHECK_FALSE(input::load_all({file}, options, &reads).at(0));
    return reads.at(0).unreadable;
  };
  CHECK(is_unreadable(dir / "missing.hcl"));
  CHECK(is_unreadable(job, {.var_files = {dir / "missing.hcl"}}));
  CHECK(is_unreadable(job, {.node_configs = {dir / "missing.hcl"}}));
  std::filesystem::create_symlink("loop", dir / "loop");
  CHECK(is_unreadable(dir.write("file.hcl", job_with_service(R"(tags = [file("loop")])"))));

  CHECK_FALSE(is_unreadable(dir.write("bad.hcl", "service {")));
  CHECK_FALSE(is_unreadable(job, {.var_files = {dir / "bad.hcl"}}));
  std::filesystem::resize_file(dir / "bad.hcl", std::size_t{1} << 30);
  CHECK_FALSE(is_unreadable(dir / "bad.hcl"));
  CHECK(error_of(input::load(dir / "bad.hcl", {})) == containing("limit of 32 MiB"));
}

TEST_CASE("a definition file is known by the path it was given, wherever a link leads") {
  const TempDir dir;
  dir.write("release 1/web.hcl", R"(service { name = "web" })");
  std::filesystem::create_directory_symlink("release 1", dir / "current");
  const auto loaded = must(input::load(dir / "./current/web.hcl", {}));
  CHECK(loaded.kind == input::Loaded::Kind::definitions);
  CHECK(loaded.default_owner == Owner{"file:" + dir / "current/web.hcl"});
  CHECK(loaded.workloads.at(0).id.str() == loaded.default_owner.str());
}

TEST_CASE("the other files that a job depends on are told, even when it fails") {
  const TempDir dir;
  const auto job = dir.write("my jobs/j.hcl", job_with_service(R"(tags = [file("tag")])"));
  const input::Options options{.var_files = {dir.write("v.hcl", "# none")}};
  const Paths expected{dir / "my jobs/tag", dir / "v.hcl"};
  std::vector<input::Reads> reads;
  CHECK_FALSE(input::load_all({job}, options, &reads).at(0));
  CHECK(reads.at(0).other_files == expected);

  dir.write("my jobs/tag", "blue");
  CHECK(joined(first_service(input::load_all({job}, options, &reads).at(0)).tags) == "blue");
  CHECK(reads.at(0).other_files == expected);
}

TEST_CASE("files read together share their variables, fail alone, and cannot repeat a job") {
  const TempDir dir;
  const Paths files{dir.write("a.hcl", job_with_service("")),
                    dir.write("b.hcl", "variable \"v\" {}\njob \"b\" {\ngroup \"g\" {}\n}"),
                    dir.write("c.hcl", ""), dir.write("d.hcl", job_with_service(""))};
  const auto results = input::load_all(files, {.vars = {"v=1"}});
  CHECK(error_of(results.at(0)).empty());
  CHECK(error_of(results.at(1)).empty());
  CHECK(error_of(results.at(2)) == containing("is empty"));
  CHECK(error_of(results.at(3)) == containing("is also in " + dir / "a.hcl"));
}

}  // namespace
}  // namespace consul_sync::testing
