// The blocks of docs/inputs.md.

#include <algorithm>
#include <string>
#include <variant>

#include "config/input/input.h"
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
  dir.write("partners.hcl", blocks_in(inputs_page, "hcl").at(1));
  for (const auto* file : {"staging.token", "prod.token"}) dir.write(file, "a-t0ken\n");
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
  CHECK(done.out == containing("https://tax.example.org/health"));
}

TEST_CASE("the page's definition declares twelve external services for each of two environments") {
  const TempDir dir;
  const auto text = blocks_in(inputs_page, "hcl").at(1);
  CHECK(std::ranges::count(text, '\n') < 30);
  const auto file = dir.write("partners.hcl", text);
  for (const std::string env : {"staging", "prod"}) {
    dir.write(env + ".token", env + "-t0ken\n");
    const auto loaded =
        must(input::load(file, {.vars = {"env=" + env}, .target = input::TargetKind::catalog}));
    const auto& services = loaded.workloads.at(0).services;
    REQUIRE(services.size() == 12);
    CHECK(services.back().name == "tax-" + env);
    CHECK(services.back().node->address == (env == "prod" ? "tax.example.org" : "tax.sandbox.example.org"));
    CHECK(std::get<HttpProbe>(services.back().checks.at(0).probe).headers.at("Authorization").at(0) ==
          "Bearer " + env + "-t0ken");
  }
}

TEST_CASE("the page's error is what its misspelt job gives") {
  auto job = blocks_in(inputs_page, "hcl").at(0);
  job.replace(job.find("tags"), 4, "tgs");
  CHECK(run_page_script(blocks_in(inputs_page, "sh").at(0), job).err == blocks_in(inputs_page, "").at(0));
  CHECK(run_page_script("rm partners.hcl; consul-sync validate . --json", job).out ==
        blocks_in(inputs_page, "json").at(0));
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
