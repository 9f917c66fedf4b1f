#include <filesystem>

#include <doctest/doctest.h>

#include "sim/generator.h"
#include "sim/runner.h"
#include "sim/scenario_file.h"
#include "support/process.h"
#include "support/samples.h"

namespace consul_sync::mocks {
namespace {

using testing::containing;
using testing::must;

constexpr auto sim_program = BUILD_DIR "/consul-sync-sim";

std::string failure_of(const std::string& text) {
  const auto failure = run_scenario(must(parse_scenario(text)));
  return failure ? fmt::format("{}: {}", failure->steps.back().line, failure->message) : "";
}

TEST_CASE("every scenario file holds") {
  testing::Command command{.args = {sim_program}};
  for (const auto& file : std::filesystem::directory_iterator{SOURCE_DIR "/tests/mocks/sim/scenarios"}) {
    command.args.push_back(file.path());
  }
  const auto done = testing::run(command);
  CHECK(done.err == "");
  CHECK(done.status == 0);
  CHECK(done.out == containing("redirect-tag.scenario\n"));
}

TEST_CASE("two hundred random runs keep every promise, and meet every fault") {
  Statistics statistics;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    if (const auto failure = simulate(seed, 200, statistics)) FAIL("seed ", seed, ": ", failure->message);
  }
  for (const auto fault : words_of(Fault::Kind{})) CHECK(statistics.faults[fault] > 0);
  for (const auto* verb : {"apply", "plan", "purge", "pause", "lag", "new-token", "delete-token", "stop",
                           "hold-removals", "role", "stall-probes"}) {
    CHECK_MESSAGE(statistics.steps[verb] > 0, verb);
  }
  CHECK(statistics.steps_within_requests > 0);
  CHECK(statistics.steps_among_concurrent_requests > 0);
}

TEST_CASE("a random run, written out and read back, makes the same requests") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    std::string first;
    std::string again;
    Generator generator{seed};
    Statistics statistics;
    Scenario steps{{generator.agent()}};
    Simulation simulation{generator.agent(), statistics, [&](const std::string& line) { first += line; }};
    simulation.take(steps.front());
    while (steps.size() < 200) simulation.take(steps.emplace_back(generator.next(simulation)));
    CHECK(!run_scenario(must(parse_scenario(format_scenario(steps))),
                        [&](const std::string& line) { again += line; }));
    CHECK(first == again);
  }
}

TEST_CASE("an expectation that does not hold fails at its line, and shrinks to what it needs") {
  const std::string before = "start a\ndeclare a w service web tag=t check ttl name=c\nadvance 1s\n";
  const std::pair<const char*, const char*> rows[] = {
      {"expect-services db", "4: expected the services [db], and found [web]"},
      {"expect-writes", "4: expected the writes [], and found [register-service:web]"},
      {"expect-service db", R"(4: there is no service "db")"},
      {"expect-service web tag=u", "4: expected the tags [u], and found [t]"},
      {"expect-service web health=passing", R"(4: "web" is critical)"},
      {"expect-service web maintenance=on", R"(4: "web" is not in maintenance)"},
  };
  for (const auto& [line, message] : rows) CHECK(failure_of(before + line) == message);

  const auto failure =
      run_scenario(must(parse_scenario("heal\nregister web\nstart a\nstall 1s\nexpect-services")));
  CHECK(format_scenario(shrink(failure.value()).steps) == "register web\nexpect-services\n");
}

TEST_CASE("a scenario file may be saved any way, and a mistake in it is pointed at") {
  CHECK(failure_of("\xEF\xBB\xBF# note\r\n\r\n\tregister\tweb tag=\"a #b\" # note\r\nexpect-service web "
                   "tag=\"a #b\"") == "");
  const std::pair<const char*, const char*> rows[] = {
      {"# nothing", "1:1: the scenario has no steps"},
      {"heal\n  explode", R"(2:3: there is no step "explode"; `consul-sync-sim --help` lists them)"},
      {"advance", "1:8: a word is missing here\nThe step's form is: advance D"},
      {"declare a w web", "1:13: unexpected \"web\"\nThe step's form is: declare OWNER WORKLOAD service"},
      {"fault delay", "1:1: a fault of kind delay needs a delay"},
      {"fault drip times=0", "1:1: times must be at least 1"},
      {"fault status status=200", "1:1: status must be from 201"},
      {"advance 1d", R"(1:9: "1d" is not a time)"},
      {"heal now", R"(1:6: unexpected "now")"},
      {"register web prot=80", R"(1:14: unknown or repeated option "prot")"},
      {"register web port=x", R"(1:14: "x" is not a number)"},
      {"register web tag=\"open", "1:14: expected a word"},
      {"fault fire", R"(1:7: "fire" is not one of: status, delay)"},
      {"after 1 converge", "1:9: this step cannot be put off"},
      {"heal\nagent current", "2:1: the agent is chosen in the first step"},
  };
  for (const auto& [text, message] : rows)
    CHECK(testing::error_of(parse_scenario(text)) == containing(message));
}

TEST_CASE("the simulator's exit status tells a failure from bad input") {
  const testing::TempDir dir;
  CHECK(testing::run({.args = {sim_program, "--seed", "7", "--runs", "2"}}).out ==
        containing("2 runs of 200 steps"));
  CHECK(testing::run({.args = {sim_program, "--help"}}).out == containing("  restart-agent kept|wiped\n"));
  CHECK(testing::run({.args = {sim_program, "--version"}}).out.starts_with("consul-sync-sim "));
  const struct {
    std::vector<std::string> args;
    int status;
    const char* message;
  } rows[] = {
      {{sim_program, dir.write("fails", "expect-services web")}, 1, "--trace shows"},
      {{sim_program, dir.write("idle", "start a\ndeclare b w service web\nexpect-services web")},
       1,
       "No `start b`"},
      {{sim_program, dir.write("bad", "explode")}, 3, "bad:1:1: there is no step"},
      {{sim_program, dir / "missing"}, 3, "No such file"},
      {{sim_program, dir.path()}, 3, "Is a directory"},
      {{sim_program, "--seed", "-1"}, 3, "--seed needs a whole number"},
      {{sim_program, "--runs", "1", dir / "fails"}, 3, "give no file"},
      {{sim_program, "--runs", "1", "--trace"}, 3, "--trace is for scenario files"},
      {{sim_program, "--sed", "1"}, 3, R"(unknown flag --sed; did you mean "--seed"?)"},
      {{sim_program}, 3, "give scenario files, or --runs N"},
  };
  for (const auto& row : rows) {
    const auto done = testing::run({.args = row.args});
    CHECK(done.status == row.status);
    CHECK(done.err == containing(row.message));
  }
}

}  // namespace
}  // namespace consul_sync::mocks
