#include "source/files/file_watch.h"

#include <fstream>
#include <functional>

#include <doctest/doctest.h>

#include "source/files/file_source.h"
#include "support/temp_dir.h"

namespace consul_sync::source {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
using testing::TempDir;

/// As the kubelet updates a mounted ConfigMap.
void publish(const TempDir& dir, const std::string& version) {
  dir.write("mount/" + version + "/web.hcl", version);
  fs::create_symlink(version, dir / "mount/..data_tmp");
  fs::rename(dir / "mount/..data_tmp", dir / "mount/..data");
}

TEST_CASE("every way of changing a file gives a hint, and its neighbours give none") {
  using Act = std::function<void(const TempDir&)>;
  const struct {
    std::string name, watched;
    Act act;
    bool hint;
  } rows[] = {
      {"written in place", "a/web.hcl", [](auto& dir) { std::ofstream{dir / "a/web.hcl"} << "new"; }, true},
      {"renamed over", "a/web.hcl", [](auto& dir) { dir.write("a/web.hcl", "new"); }, true},
      {"renamed away", "a/web.hcl", [](auto& dir) { fs::rename(dir / "a/web.hcl", dir / "a/web.hcl~"); },
       true},
      {"made unreadable", "a/web.hcl", [](auto& dir) { fs::permissions(dir / "a/web.hcl", {}); }, true},
      {"through a hard link", "a/web.hcl", [](auto& dir) { std::ofstream{dir / "hard"} << "new"; }, true},
      {"a symlink's target", "link.hcl", [](auto& dir) { dir.write("a/web.hcl", "new"); }, true},
      {"a symlink on the way", "mount/web.hcl", [](auto& dir) { publish(dir, "..v2"); }, true},
      {"a missing folder made", "b/c/web.hcl", [](auto& dir) { dir.write("b/c/web.hcl", "new"); }, true},
      {"a loop mended", "loop", [](auto& dir) { dir.write("loop", "new"); }, true},
      {"a new entry", "a/", [](auto& dir) { dir.write("a/db.hcl", "new"); }, true},
      {"its folder moved", "a/web.hcl", [](auto& dir) { fs::rename(dir / "a", dir / "old"); }, true},
      {"a neighbour", "a/web.hcl", [](auto& dir) { dir.write("a/run.log", "new"); }, false},
      {"only read", "a/web.hcl", [](auto& dir) { testing::contents_of(dir / "a/web.hcl"); }, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    const TempDir dir;
    fs::create_hard_link(dir.write("a/web.hcl", "old"), dir / "hard");
    fs::create_symlink("a/../a/web.hcl", dir / "link.hcl");
    fs::create_symlink("loop", dir / "loop");
    publish(dir, "..v1");
    fs::create_symlink("..data/web.hcl", dir / "mount/web.hcl");

    FileWatch watch;
    CHECK(watch.watch({dir / row.watched}) == true);
    CHECK(watch.watch({dir / row.watched}) == false);
    CHECK_FALSE(watch.take_hints({}));
    row.act(dir);
    CHECK(watch.take_hints({}) == row.hint);
  }
}

TEST_CASE("a known file that a rename replaces is read before the next scan, and no other file is") {
  const TempDir dir;
  const auto web = dir.write("d/web.hcl", R"(service { name = "old" })");
  dir.write("d/db.hcl", R"(service { name = "old" })");
  FileSource source{{.inputs = {dir / "d"}, .options = {.owner = "me"}, .follow = true}};
  const TimePoint start;
  REQUIRE(source.poll(start).value().changed.size() == 2);

  std::ofstream{dir / "d/db.hcl"} << R"(service { name = "written-in-place" })";
  CHECK_FALSE(source.poll(start).has_value());
  std::filesystem::rename(dir.write("new", R"(service { name = "renamed" })"), web);
  const auto update = source.poll(start).value();
  CHECK(update.changed.size() == 1);
  CHECK(update.changed.at(web).declaration.value().workloads.at(0).services.at(0).name == "renamed");
  CHECK(update.complete);
  CHECK(update.being_edited);

  CHECK(source.poll(start + 1s).value().changed.contains(dir / "d/db.hcl"));
}

TEST_CASE("a file is being written from its first write until it is closed, or for ten seconds") {
  const TempDir dir;
  const auto file = dir.write("web.hcl", "old");
  FileWatch watch;
  REQUIRE(watch.watch({dir.path()}));
  const TimePoint start;

  std::ofstream writer{file};
  CHECK(watch.take_hints(start));
  writer << "more" << std::flush;
  CHECK_FALSE(watch.take_hints(start + 5s));
  CHECK(watch.being_written(file, start + 9s));
  CHECK_FALSE(watch.being_written(file, start + 10s));

  writer.close();
  CHECK(watch.take_hints(start));
  CHECK_FALSE(watch.being_written(file, start));
}

TEST_CASE("an edit of a known file needs no scan, and a new, deleted or dependent file gets one") {
  const TempDir dir;
  const auto web = dir.write("d/web.hcl", R"(service { name = "old" })");
  // No event in the directory names a write through this link, so only a scan finds it.
  fs::create_hard_link(dir.write("d/db.hcl", R"(service { name = "db" })"), dir / "link");
  FileSource source{{.inputs = {dir / "d"}, .options = {.owner = "me"}, .follow = true}};
  TimePoint now;
  const auto changed_files = [&] {
    std::set<std::string> names;
    for (int poll = 0; poll < 5; ++poll) {
      const auto update = source.poll(now += 20ms).value_or(SourceUpdate{});
      for (const auto& [path, change] : update.changed) names.insert(fs::path{path}.stem());
    }
    return names;
  };
  using Names = std::set<std::string>;
  changed_files();
  std::ofstream{dir / "link"} << R"(service { name = "db-2" })";
  dir.write("d/web.hcl", R"(service { name = "renamed" })");
  CHECK(changed_files() == Names{"web"});
  std::ofstream{web} << R"(service { name = "in-place" })";
  CHECK(changed_files() == Names{"web"});

  SUBCASE("a new file") { dir.write("d/new.hcl", R"(service { name = "new" })"); }
  SUBCASE("a deleted file") { fs::remove(web); }
  SUBCASE("an edit that breaks a file") { dir.write("d/web.hcl", "service {"); }
  SUBCASE("an edit that reads another file") {
    dir.write("name", "web");
    dir.write("d/web.hcl", "locals {}\nservice { name = file(\"../name\") }");
  }
  CHECK(changed_files().contains("db"));
}

}  // namespace
}  // namespace consul_sync::source
