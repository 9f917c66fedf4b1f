#include "daemon/input_files.h"

#include <algorithm>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/recording_registrar.h"
#include "support/eventually.h"
#include "support/temp_dir.h"

namespace consul_sync::daemon {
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

/// A directory `d` that is followed, on a clock that the test moves.
struct Followed {
  Followed() { fs::create_directory(dir / "d"); }

  /// Lets this much time pass, and returns the calls that the registrar then gets.
  Words refresh(Duration later = {}) {
    // Or the files just written would count as changed twice.
    REQUIRE(testing::eventually([written = FileStamp::now()] { return FileStamp::now() > written + 10ms; }));
    if (!files) {
      files.emplace(settings, declarations, [this](Severity severity, const std::string& message) {
        if (severity == Severity::error) errors.push_back(message);
      });
    }
    files->refresh(now += later, [&](const fs::path& file) { return file == open_file; });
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
  Declarations declarations{registrar, testing::RecordingRegistrar::owner, false};
  InputSettings settings{.inputs = {dir / "d"}, .options = {.owner = testing::RecordingRegistrar::owner}};
  std::optional<InputFiles> files;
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

  files->distrust_stamps();
  CHECK(refresh() == Words{"hold", "set", "set"});
}

TEST_CASE("a spoilt file keeps its last good services, is reported once, and stops no other") {
  const std::map<std::string, std::function<void(const testing::TempDir&)>> spoilers{
      {"empty", [](auto& dir) { dir.write("d/a.hcl", ""); }},
      {"cut short", [](auto& dir) { dir.write("d/a.hcl", "services {\n name = \"a"); }},
      {"invalid", [](auto& dir) { dir.write("d/a.hcl", defining({"a"}, 70000)); }},
      {"holds another's ID", [](auto& dir) { dir.write("d/a.hcl", defining({"B"})); }},
  };
  for (const auto& spoiler : spoilers) {
    CAPTURE(spoiler.first);
    Followed followed;
    followed.dir.write("d/a.hcl", defining({"a"}));
    followed.dir.write("d/b.hcl", defining({"b"}));
    followed.refresh();

    spoiler.second(followed.dir);
    followed.refresh();
    followed.dir.write("d/b.hcl", defining({"b"}, 81));
    followed.refresh();
    followed.refresh(1h);
    CHECK(followed.declared() == "a:80 b:81");
    REQUIRE(followed.errors.size() == 1);
    CHECK(followed.errors[0].find("a.hcl") != std::string::npos);
    CHECK(followed.files->health().errors.size() == 1);

    followed.dir.write("d/a.hcl", defining({"a"}, 82));
    followed.refresh();
    CHECK(followed.declared() == "a:82 b:81");
    CHECK(followed.files->health() == InputHealth{.whole = true});
  }
}

TEST_CASE_FIXTURE(Followed, "the inputs are not whole until the last has loaded or gone") {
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

  SUBCASE("goes once the inputs have been still") {
    dir.write("d/b.hcl", defining({"b"}, 81));
    refresh(1s);
    CHECK(refresh(1999ms).empty());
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
    settings.allow_empty = true;
    left = "";
  }
  SUBCASE("keeps them, even so, if it is itself gone") {
    settings.allow_empty = true;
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
  CHECK(files->health().errors.empty());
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

}  // namespace
}  // namespace consul_sync::daemon
