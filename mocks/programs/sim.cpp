#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "programs/usage.h"
#include "sim/catalog_run.h"
#include "sim/runner.h"
#include "sim/scenario_file.h"

namespace consul_sync::mocks {
namespace {

constexpr std::size_t steps_in_a_run = 200;

constexpr auto sim_reference =
    R"(A random run that fails prints its seed, and writes a scenario that replays it to standard output.
The exit status is 0 if all holds, 1 if something fails, and 3 for bad usage or a file that cannot be read.

Each line of a scenario is a step: words, then key=value options. # begins a comment, and text with spaces
or = is a JSON string.

)";

// Nothing is registered for an owner that was never started. That is often a misspelt name, so say it.
void mention_unstarted_owners(const Scenario& steps) {
  std::set<std::string> owners;
  for (const auto& each : steps) {
    if (const auto* declare = std::get_if<step::Declare>(&each.action)) owners.insert(declare->owner);
  }
  for (const auto& each : steps) {
    if (const auto* start = std::get_if<step::Start>(&each.action)) owners.erase(start->owner);
  }
  for (const auto& owner : owners) fmt::print(stderr, "No `start {}` comes before this.\n", printable(owner));
}

int run_file(const std::string& path, const Trace& trace) {
  const std::ifstream file{path, std::ios::binary};
  if (!file || std::filesystem::is_directory(path)) {
    fmt::print(stderr, "{}: cannot read it: {}\n", printable(path), std::strerror(file ? EISDIR : errno));
    return bad_usage_status;
  }
  std::ostringstream text;
  text << file.rdbuf();
  const auto scenario = parse_scenario(text.str());
  if (!scenario) {
    fmt::print(stderr, "{}:{}\n", printable(path), scenario.error().message);
    return bad_usage_status;
  }
  if (const auto failure = run_scenario(*scenario, trace)) {
    std::fflush(stdout);
    fmt::print(stderr, "{}:{}: {}\n", printable(path), failure->steps.back().line, failure->message);
    mention_unstarted_owners(failure->steps);
    if (!trace) fmt::print(stderr, "--trace shows each step and request that led to this.\n");
    return 1;
  }
  fmt::print("ok {}\n", printable(path));
  return 0;
}

void print_statistics(const Statistics& statistics, std::uint64_t runs) {
  fmt::print("{} runs of {} steps are clean: {} requests, {} steps in the middle of a request\n", runs,
             steps_in_a_run, statistics.requests, statistics.steps_within_requests);
  for (const auto& [name, count] : statistics.faults) fmt::print("fault {:<22}{:>10}\n", name, count);
  for (const auto& [name, count] : statistics.steps) fmt::print("step  {:<22}{:>10}\n", name, count);
}

int run_seeds(std::uint64_t first, std::uint64_t runs, Roles roles) {
  Statistics statistics;
  for (std::uint64_t run = 0; run < runs; ++run) {
    const auto failure = simulate(first + run, steps_in_a_run, statistics, roles);
    if (!failure) continue;
    fmt::print(stderr, "seed {} failed, in run {}: {}\nStandard output has a scenario that replays it.\n",
               first + run, run + 1, failure->message);
    fmt::print("# Seed {}: {}\n{}", first + run, failure->message, format_scenario(shrink(*failure).steps));
    return 1;
  }
  print_statistics(statistics, runs);
  return 0;
}

int run_catalog_seeds(std::uint64_t first, std::uint64_t runs) {
  const auto failure_of = [&](std::uint64_t seed, const Trace& trace) -> std::optional<std::string> {
    try {
      simulate_catalog(seed, trace);
    } catch (const std::exception& error) {
      return error.what();
    }
    return {};
  };
  for (std::uint64_t run = 0; run < runs; ++run) {
    if (!failure_of(first + run, {})) continue;
    const auto failure = failure_of(first + run, [](const std::string& line) { fmt::print("{}", line); });
    fmt::print(stderr, "seed {} failed: {}\nStandard output has what led to it.\n", first + run,
               failure.value_or(""));
    return 1;
  }
  fmt::print("{} runs are clean\n", runs);
  return 0;
}

cli::Reader seed_into(std::optional<std::uint64_t>& seed) {
  return [&seed](const std::string& value) -> Result<> {
    const char* last = value.data() + value.size();
    const auto [stop, problem] = std::from_chars(value.data(), last, seed.emplace());
    if (problem != std::errc{} || stop != last) return cli::expecting("a whole number of up to 64 bits");
    return {};
  };
}

int run_sim(int argc, char** argv) {
  const ProgramUsage usage{
      .name = "consul-sync-sim",
      .operands = " [FILE...]",
      .summary = "Runs consul-sync against a fake agent, through scenario files or at random.",
      .reference = sim_reference + describe_steps()};
  std::vector<std::string> files;
  std::optional<std::uint64_t> seed;
  std::optional<int> runs;
  std::string feature;
  bool traces = false;

  cli::Flags flags;
  flags.operands(files);
  flags.option("seed", "N", seed_into(seed),
               "The first random run's seed; each further run takes the next. The default is 1.");
  flags.option("runs", "N", cli::into(runs, 1, 1'000'000'000), "How many random runs. The default is 1.");
  const auto read_feature = [&](const std::string& name) -> Result<> {
    if (name != "roles" && name != "catalog") return cli::expecting("roles or catalog");
    feature = name;
    return {};
  };
  flags.option("feature", "roles|catalog", read_feature,
               "Give every random run roles, or make them test external services.");
  flags.toggle("trace", traces, "Print each step and request of the scenario files.");
  if (const auto status = usage.parse(std::move(flags), argc, argv)) return *status;

  const bool is_random = seed || runs || !feature.empty();
  if (files.empty() && !is_random) return usage.report("give scenario files, or --runs N for random runs");
  if (is_random && !files.empty())
    return usage.report("--seed and --runs are for random runs; give no file with them");
  if (is_random && traces)
    return usage.report("--trace is for scenario files; a random run that fails writes one");
  if (feature == "catalog") return run_catalog_seeds(seed.value_or(1), runs.value_or(1));
  if (is_random) {
    return run_seeds(seed.value_or(1), runs.value_or(1),
                     feature == "roles" ? Roles::always : Roles::sometimes);
  }

  Trace trace;
  if (traces) trace = [](const std::string& line) { fmt::print("{}", line); };
  int worst = 0;
  for (const auto& file : files) worst = std::max(worst, run_file(file, trace));
  return worst;
}

}  // namespace
}  // namespace consul_sync::mocks

int main(int argc, char** argv) try {
  return consul_sync::mocks::run_sim(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "consul-sync-sim: %s\n", error.what());
  return 1;
}
