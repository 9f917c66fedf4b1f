// The blocks of docs/inputs.md.

#include <string>

#include "consul_sync/definition.h"
#include "consul_sync/jobspec.h"
#include "support/pages.h"
#include "support/process.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

constexpr auto inputs_page = "docs/inputs.md";

Finished run_page_script(const std::string& script, const std::string& job) {
  const TempDir dir;
  dir.write("web.nomad", job);
  return run({.args = {"sh", "-ec", "PATH=\"$0:$PATH\"\n" + script, BUILD_DIR}, .cwd = dir.path()});
}

// clang-format off
Workload placed_as_on_the_page(const std::string& file) {
const auto job = consul_sync::jobspec::Job::load(file, {.values = {{"stage", "prod"}}}).value();
const auto placed = job.place("front", {.id = "a1", .host_address = "10.0.0.5", .ports = {{"http", 20001}}}).value();
return placed.workload;
}

std::vector<Workload> defined_as_on_the_page(const std::string& directory) {
const auto definitions = consul_sync::definition::load(directory).value();
return definitions.workloads;
}
// clang-format on

TEST_CASE("the page's commands run on the page's job") {
  const auto done = run_page_script(script_in(inputs_page), blocks_in(inputs_page, "hcl").at(0));
  CHECK(done.status == 0);
  CHECK(done.err == "");
  CHECK(done.out == containing("10.0.0.5:20001"));
  CHECK(done.out == containing(R"("prod")"));
  CHECK(done.out == containing("meta.rack"));
}

TEST_CASE("the page's error is what its misspelt job gives") {
  auto job = blocks_in(inputs_page, "hcl").at(0);
  job.replace(job.find("tags"), 4, "tgs");
  CHECK(run_page_script(blocks_in(inputs_page, "sh").at(0), job).err == blocks_in(inputs_page, "").at(0));
  CHECK(run_page_script("consul-sync validate . --json", job).out == blocks_in(inputs_page, "json").at(0));
}

TEST_CASE("the page's C++ stands in this file, and reads the page's job and a definition") {
  const auto own_text = contents_of(SOURCE_DIR "/tests/config/input/page_test.cpp");
  for (const auto& block : blocks_in(inputs_page, "cpp")) CHECK(own_text == containing(block));

  const TempDir dir;
  const auto web =
      placed_as_on_the_page(dir.write("web.nomad", blocks_in(inputs_page, "hcl").at(0))).services.at(0);
  CHECK(web.tags == Tags{"prod"});
  CHECK(web.address == "10.0.0.5");
  CHECK(web.port == 20001);

  dir.write("services.d/db.hcl", R"(service { name = "db" })");
  CHECK(defined_as_on_the_page(dir / "services.d").at(0).services.at(0).name == "db");
}

}  // namespace
}  // namespace consul_sync::testing
