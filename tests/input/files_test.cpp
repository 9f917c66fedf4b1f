#include <filesystem>
#include <string>

#include "input/jobs.h"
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
