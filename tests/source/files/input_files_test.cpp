#include "source/files/input_files.h"

#include <algorithm>
#include <fstream>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "daemon/declarations.h"
#include "daemon/recording_registrar.h"
#include "source/snapshot.h"
#include "support/eventually.h"
#include "support/temp_dir.h"

namespace consul_sync::source {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string defining(const Words& names, int port = 80) {
  std::string text;
  for (const auto& name : names)
    text += fmt::format("services {{\n name = \"{}\"\n port = {}\n}}\n", name, port);
  return text;
}

std::string job_tagged_by(const std::string& name, const std::string& variable) {
  return fmt::format(R"(variable "{1}" {{}}
job "{0}" {{
  group "{0}" {{
    service {{
      name = "{0}"
      tags = [var.{1}]
    }}
    task "t" {{ driver = "exec" }}
  }}
}})",
                     name, variable);
}

/// A file that is read in the same tick of the clock as it was written gets a doubtful stamp. The kernel may
/// stamp a file with the exact time, and on a busy machine the ticks lag far behind that.
void await_next_tick() {
  const auto written = std::chrono::system_clock::now().time_since_epoch();
  REQUIRE(testing::eventually([&] { return FileStamp::now() > written; }));
}

/// Scans the files at every poll, and treats `open_file` as being written.
class ScanningSource final : public Source {
 public:
  ScanningSource(InputFiles& files, const fs::path& open_file) : files_(files), open_file_(open_file) {}

  [[nodiscard]] Wakeup wakeup() const override { return {}; }
  std::optional<SourceUpdate> poll(TimePoint now) override {
    return files_.scan(now, [&](const fs::path& file) { return file == open_file_; });
  }
  void reload() override { files_.forget_stamps(); }

 private:
  InputFiles& files_;
  const fs::path& open_file_;
};

/// A `SourceSet` that follows the directory `d`, on a clock that the test moves.
struct Followed {
  Followed() {
    fs::create_directory(dir / "d");
    settings.check_empty_directory = [this](const fs::path&) {
      return allow_empty ? Result<>{} : fail(Error::Kind::invalid, "empty");
    };
  }

  Sources make_sources() {
    Sources made;
    made.push_back(std::make_unique<ScanningSource>(files.emplace(settings), open_file));
    return made;
  }

  /// Lets this much time pass, and returns the calls that the registrar then gets.
  Words refresh(Duration later = {}) {
    await_next_tick();
    if (!sources) {
      sources.emplace(make_sources(), declarations, [this](LogLevel level, const std::string& message) {
        if (level == LogLevel::error) errors.push_back(message);
      });
    }
    sources->poll(now += later);
    return std::exchange(registrar.calls, {});
  }

  /// `name:port`, sorted.
  [[nodiscard]] std::string declared() const {
    std::set<std::string> services;
    for (const auto& [id, workload] : registrar.workloads) {
      for (const auto& service : workload.services)
        services.insert(fmt::format("{}:{}{}", service.name, service.port, fmt::join(service.tags, "")));
    }
    return fmt::to_string(fmt::join(services, " "));
  }

  testing::TempDir dir;
  testing::RecordingRegistrar registrar;

  daemon::FirstHealthLog first_health{registrar, {}};
  daemon::Declarations declarations{
      registrar, [this](Workload workload, const Environment&) { return registrar.set(std::move(workload)); },
      first_health};
  FileSettings settings{
      .inputs = {dir / "d"}, .options = {.owner = testing::RecordingRegistrar::owner}, .follow = true};
  bool allow_empty{};
  std::optional<InputFiles> files;
  std::optional<SourceSet> sources;
  TimePoint now;
  fs::path open_file;
  Words errors;
};

TEST_CASE_FIXTURE(Followed, "only the file that changed is read again, and removals are held first") {
  dir.write("d/a.hcl", defining({"a"}));
  dir.write("d/b.hcl", defining({"b"}));
  settings.inputs.emplace_back(dir / "./d/b.hcl");
  CHECK(refresh() == Words{"hold", "set", "set", "restored"});
  CHECK(refresh(1s).empty());

  dir.write("d/a.hcl", defining({"a"}, 81));
  CHECK(refresh() == Words{"hold", "set"});
  CHECK(declared() == "a:81 b:80");

  sources->reload();
  CHECK(refresh() == Words{"set", "set"});
}

TEST_CASE_FIXTURE(Followed, "saving the same bytes again holds no removal back") {
  dir.write("d/a.hcl", defining({"a"}));
  refresh();
  dir.write("d/a.hcl", defining({"a"}));
  CHECK(refresh() == Words{"set"});
}

TEST_CASE_FIXTURE(Followed,
                  "a file that could not be read for a moment is read again, though it has not changed") {
  dir.write("d/a.hcl", defining({"a"}));
  settings.inputs = {dir / "d/a.hcl"};
  refresh();
  dir.write("d/a.hcl", defining({"a"}, 81));
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  // This calls `scan` directly, because the sanitizers need descriptors to check a virtual call.
  REQUIRE(testing::eventually([written = FileStamp::now()] { return FileStamp::now() > written + 10ms; }));
  setrlimit(RLIMIT_NOFILE, &none);
  const auto failed = files->scan(now, [](const fs::path&) { return false; });
  setrlimit(RLIMIT_NOFILE, &usual);
  CHECK(failed.changed.at(dir / "d/a.hcl").error);
  CHECK(files->next_due() == now + 1s);

  refresh(1s);
  CHECK(declared() == "a:81");
  CHECK(files->next_due() == TimePoint::max());
}

TEST_CASE_FIXTURE(Followed,
                  "a file that was opened before the first scan waits for its writer, for ten seconds") {
  std::ofstream writer{dir / "d/a.hcl"};
  writer << defining({"a"}) << std::flush;
  CHECK(refresh() == Words{"hold"});
  CHECK(refresh(9s) == Words{"hold"});
  std::string expected = "a:80";
  SUBCASE("which finishes") {
    writer << defining({"b"});
    writer.close();
    expected = "a:80 b:80";
    CHECK(refresh() == Words{"hold", "set", "restored"});
  }
  SUBCASE("which keeps it open") { CHECK(refresh(1s) == Words{"hold", "set", "restored"}); }
  CHECK(declared() == expected);
}

TEST_CASE_FIXTURE(Followed, "a check follows its service from another file") {
  const auto checks_of_web = [&] {
    return registrar.workloads.at("file:" + dir / "d/web.hcl").services.at(0).checks.size();
  };
  dir.write("d/web.hcl", defining({"web"}));
  dir.write("d/other.hcl", defining({"other"}));
  refresh();
  dir.write("d/check.hcl", R"(check { id = "disk" name = "disk" service_id = "web" ttl = "1m" })");
  refresh();
  REQUIRE(checks_of_web() == 1);

  SUBCASE("through an edit of the service") {
    dir.write("d/web.hcl", defining({"web"}, 81));
    refresh();
    CHECK(checks_of_web() == 1);
  }
  SUBCASE("while its own file is bad") {
    dir.write("d/check.hcl", "check {");
    dir.write("d/web.hcl", defining({"web"}, 81));
    refresh();
    CHECK(declared() == "other:80 web:81");
    CHECK(checks_of_web() == 1);
  }
  SUBCASE("until its file is gone") {
    fs::remove(dir / "d/check.hcl");
    refresh();
    CHECK(checks_of_web() == 1);
    refresh(2s);
    CHECK(checks_of_web() == 0);
  }
  SUBCASE("and is an error while there is no such service") {
    dir.write("d/web.hcl", defining({"renamed"}));
    refresh();
    CHECK(sources->health().errors.contains(dir / "d/check.hcl"));
    dir.write("d/web.hcl", defining({"web"}));
    refresh();
    CHECK(sources->health().errors.empty());
    CHECK(checks_of_web() == 1);
  }
}

TEST_CASE_FIXTURE(Followed, "a snapshot has every file but the one that repeats an ID, and forbids pruning") {
  dir.write("d/a.hcl", defining({"a", "shared"}));
  dir.write("d/c.hcl", defining({"c"}));
  const Owner owner = testing::RecordingRegistrar::owner;
  CHECK(take_snapshot(make_sources(), owner).may_prune);

  dir.write("d/b.hcl", defining({"b", "Shared"}));
  const auto snapshot = take_snapshot(make_sources(), owner);
  Words ids;
  for (const auto& [id, registration] : snapshot.desired) ids.push_back(id.str());
  CHECK(ids == Words{"a", "c", "shared"});
  CHECK_FALSE(snapshot.may_prune);
  REQUIRE(snapshot.failures.size() == 1);
  CHECK(snapshot.failures.at(dir / "d/b.hcl").find("a.hcl:5") != std::string::npos);
}

TEST_CASE("a file that turns bad keeps its last good services, is reported once, and stops no other") {
  const std::map<std::string, std::function<void(const testing::TempDir&)>> damages{
      {"empty", [](auto& dir) { dir.write("d/a.hcl", ""); }},
      {"cut short", [](auto& dir) { dir.write("d/a.hcl", "services {\n name = \"a"); }},
      {"invalid", [](auto& dir) { dir.write("d/a.hcl", defining({"a"}, 70000)); }},
      {"replaced by a pipe",
       [](auto& dir) {
         mkfifo((dir / "pipe").c_str(), S_IRUSR);
         fs::rename(dir / "pipe", dir / "d/a.hcl");
       }},
      {"holds another's ID", [](auto& dir) { dir.write("d/a.hcl", defining({"B"})); }},
  };
  for (const auto& damage : damages) {
    CAPTURE(damage.first);
    Followed followed;
    followed.dir.write("d/a.hcl", defining({"a"}));
    followed.dir.write("d/b.hcl", defining({"b"}));
    followed.refresh();

    damage.second(followed.dir);
    followed.refresh();
    followed.dir.write("d/b.hcl", defining({"b"}, 81));
    followed.refresh();
    followed.refresh(1h);
    CHECK(followed.declared() == "a:80 b:81");
    REQUIRE(followed.errors.size() == 1);
    CHECK(followed.errors[0].find("a.hcl") != std::string::npos);
    CHECK(followed.sources->health().errors.size() == 1);

    followed.dir.write("d/a.hcl", defining({"a"}, 82));
    followed.refresh();
    CHECK(followed.declared() == "a:82 b:81");
    CHECK(followed.sources->health() == InputHealth{.all_tried = true, .all_loaded = true});
  }
}

TEST_CASE_FIXTURE(Followed, "leftovers may be removed only once every file has loaded or gone") {
  dir.write("d/a.hcl", defining({"a"}));
  dir.write("d/b.hcl", "services {");
  dir.write("d/c.hcl", "services {");
  CHECK(refresh() == Words{"hold", "set"});
  dir.write("d/b.hcl", defining({"b"}));
  CHECK(refresh() == Words{"hold", "set"});
  fs::remove(dir / "d/c.hcl");
  CHECK(refresh() == Words{"hold"});
  CHECK(refresh(2s) == Words{"restored"});
}

TEST_CASE_FIXTURE(Followed, "a file that leaves its directory") {
  dir.write("d/a.hcl", defining({"a"}));
  dir.write("d/b.hcl", defining({"b"}));
  refresh();
  fs::rename(dir / "d/a.hcl", dir / "d/a.hcl~");
  refresh();
  CHECK(files->next_due() == now + 2s);

  SUBCASE("goes after two seconds, whatever happens to other files") {
    dir.write("d/b.hcl", defining({"b"}, 81));
    refresh(1s);
    CHECK(refresh(999ms).empty());
    CHECK(refresh(1ms) == Words{"remove"});
    CHECK(declared() == "b:81");
    CHECK(files->next_due() == TimePoint::max());
  }
  SUBCASE("keeps its services if it comes back, even broken") {
    dir.write("d/a.hcl", "");
    refresh(1s);
    refresh(1h);
    CHECK(declared() == "a:80 b:80");
  }
  SUBCASE("hands its IDs to the file that it was renamed to") {
    fs::rename(dir / "d/a.hcl~", dir / "d/z.hcl");
    CHECK(refresh() == Words{"hold", "remove", "set"});
    refresh(1h);
    CHECK(declared() == "a:80 b:80");
    CHECK(errors.empty());
  }
}

TEST_CASE_FIXTURE(Followed, "a file that was named keeps its services however long it is missing") {
  settings.inputs = {dir.write("a.hcl", defining({"a"}))};
  refresh();
  fs::remove(dir / "a.hcl");
  refresh();
  refresh(1h);
  CHECK(declared() == "a:80");
  CHECK(errors.size() == 1);
}

TEST_CASE_FIXTURE(Followed, "services move between files") {
  dir.write("d/a.hcl", defining({"a", "x"}));
  dir.write("d/b.hcl", defining({"b", "y"}));
  dir.write("d/c.hcl", defining({"c"}));
  refresh();

  SUBCASE("in both directions at once") {
    dir.write("d/a.hcl", defining({"a", "y"}, 81));
    dir.write("d/b.hcl", defining({"b", "x"}, 82));
    refresh();
    CHECK(declared() == "a:81 b:82 c:80 x:82 y:81");
    CHECK(errors.empty());
  }
  SUBCASE("when the copy is saved before the original is deleted") {
    dir.write("d/b.hcl", defining({"b", "x", "y"}, 82));
    refresh();
    CHECK(declared() == "a:80 b:80 c:80 x:80 y:80");
    dir.write("d/a.hcl", defining({"a"}));
    refresh();
    CHECK(declared() == "a:80 b:82 c:80 x:82 y:82");
  }
  SUBCASE("but not out of a file that is itself refused") {
    dir.write("d/a.hcl", defining({"a", "x", "y"}, 81));
    dir.write("d/b.hcl", defining({"b", "c"}, 82));
    CHECK(refresh() == Words{"hold"});
    CHECK(errors.size() == 2);
  }
}

TEST_CASE_FIXTURE(Followed, "a directory that is emptied") {
  dir.write("d/a.hcl", defining({"a"}));
  std::string left = "a:80";
  fs::path removed = dir / "d/a.hcl";
  SUBCASE("keeps its services") {}
  SUBCASE("loses them where that is allowed") {
    allow_empty = true;
    left = "";
  }
  SUBCASE("keeps them, even so, if it is itself gone") {
    allow_empty = true;
    removed = dir / "d";
  }
  refresh();
  fs::remove_all(removed);
  refresh();
  refresh(1h);
  CHECK(declared() == left);
  CHECK(errors.size() == (left.empty() ? 0 : 1));

  dir.write("d/b.hcl", defining({"b"}));
  refresh();
  refresh(2s);
  CHECK(declared() == "b:80");
  CHECK(sources->health().errors.empty());
}

TEST_CASE_FIXTURE(Followed, "a directory that is empty for less than the delay keeps its services") {
  allow_empty = true;
  settings.empty_delay = 30s;
  // At the start, the services of an earlier run are kept in the same way.
  CHECK(std::ranges::count(refresh(), "restored") == 0);
  CHECK(sources->health().all_tried);
  CHECK(std::ranges::count(refresh(29s), "restored") == 0);
  CHECK(std::ranges::count(refresh(1s), "restored") == 1);

  for (const auto empty_for : {29s, 30s}) {
    dir.write("d/a.hcl", defining({"a"}));
    refresh();
    fs::remove(dir / "d/a.hcl");
    refresh();
    refresh(empty_for);
    CHECK(declared() == (empty_for < 30s ? "a:80" : ""));
  }
}

TEST_CASE_FIXTURE(Followed, "a file is not read while it is open, though what it holds so far is valid") {
  dir.write("d/a.hcl", defining({"a", "x"}));
  refresh();
  open_file = dir.write("d/a.hcl", defining({"a"}));
  dir.write("d/b.hcl", defining({"b"}));
  refresh();
  CHECK(declared() == "a:80 b:80 x:80");
  CHECK(files->next_due() < now + settling_time);
  open_file.clear();
  refresh();
  CHECK(declared() == "a:80 b:80");
}

TEST_CASE_FIXTURE(Followed, "jobs follow their var file, and one is read without the others") {
  settings.options.var_files = {dir.write("vars.hcl", "x = ")};
  dir.write("d/a.nomad", job_tagged_by("a", "x"));
  dir.write("d/b.nomad", job_tagged_by("b", "y"));
  refresh();
  CHECK(errors.size() == 1);
  CHECK(std::ranges::count(files->paths_to_watch(), dir.path() / "vars.hcl") == 1);

  dir.write("vars.hcl", "x = \"+1\"\ny = \"+2\"\n");
  refresh();
  CHECK(declared() == "a:0+1 b:0+2");

  dir.write("d/a.nomad", job_tagged_by("c", "x"));
  CHECK(refresh() == Words{"hold", "remove", "set"});
  CHECK(declared() == "b:0+2 c:0+1");
  CHECK(errors.size() == 1);
}

TEST_CASE_FIXTURE(Followed, "a copy of a job file does not displace the original") {
  settings.options.vars = {"x=+1"};
  dir.write("d/b.nomad", job_tagged_by("web", "x"));
  refresh();
  dir.write("d/a.nomad", job_tagged_by("web", "x"));
  CHECK(refresh() == Words{"hold"});
  fs::remove(dir / "d/a.nomad");
  refresh();
  refresh(2s);
  CHECK(declared() == "web:0+1");
}

TEST_CASE("a file that changes as it is read is read again") {
  const testing::TempDir dir;
  const auto before = FileStamp::now();
  const auto file = dir.write("a.hcl", "text");
  CHECK(FileStamp{file, before}.changed());
  CHECK_FALSE(FileStamp{file, FileStamp::now() + 1s}.changed());
}

TEST_CASE("a file that is read as soon as it is saved is loaded again only if its text then changes") {
  const testing::TempDir dir;
  InputFiles files{{.inputs = {dir / "a.hcl"}, .options = {.owner = "me"}, .follow = true}};
  const auto is_loaded = [&] {
    return !files.scan({}, [](const fs::path&) { return false; }).changed.empty();
  };
  // Most rounds save and read within one tick of the clock. Every version of the file has the same size.
  for (int port = 10; port < 40; port += 3) {
    std::ofstream{dir / "a.hcl"} << defining({"a"}, port);
    CHECK(is_loaded());
    await_next_tick();
    CHECK_FALSE(is_loaded());

    std::ofstream{dir / "a.hcl"} << defining({"a"}, port + 1);
    CHECK(is_loaded());
    std::ofstream{dir / "a.hcl"} << defining({"a"}, port + 2);
    await_next_tick();
    CHECK(is_loaded());
  }
}

}  // namespace
}  // namespace consul_sync::source
