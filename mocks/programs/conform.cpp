#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <future>
#include <optional>
#include <set>
#include <sstream>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/posix.h"
#include "base/text.h"
#include "conform/report.h"
#include "conform/test_agent.h"
#include "programs/agent_flags.h"
#include "programs/usage.h"

namespace consul_sync::mocks::conform {
namespace {

constexpr auto conform_reference =
    R"(Each command is run by /bin/sh, once for each scenario, with these variables:
  CONSUL_HTTP_ADDR      HOST:PORT of the scenario's own agent.
  CONSUL_SYNC_DECLARED  A Consul definition file with what must be registered. It is replaced at each change,
                        and its folder is the scenario's own. Quote the variable, so that your shell leaves it.

  {{"services": [{{"id": "web-1", "name": "web", "address": "127.0.0.1", "port": 8080, "tags": ["v1"],
                 "meta": {{"team": "shop"}},
                 "checks": [{{"name": "web health 1", "http": "http://127.0.0.1:8080/health/1",
                             "interval": "1s", "timeout": "5s"}}]}}]}}

Examples:
  consul-sync-conform --run 'consul-sync run "$CONSUL_SYNC_DECLARED"'
  consul-sync-conform --declare 'consul services register "$CONSUL_SYNC_DECLARED"'
  consul-sync-conform --fixed --run 'java -jar shop.jar --server.port=0' --bound 90s --jobs 2

A verdict is pass, fail, skipped (the scenario does not apply) or inconclusive (the fault never struck, or the
set-up never came about). The exit status is 0, or 1 if anything failed or was inconclusive, or 3 for bad usage.

The scenarios:

{})";

struct Options {
  Settings settings;
  std::set<std::string> only;
  std::set<std::string> expect_fail;
  std::string junit;
  bool json{};
};

cli::Reader scenarios_into(std::set<std::string>& names) {
  return [&names](const std::string& list) -> Result<> {
    std::istringstream parts{list + ','};
    for (std::string name; std::getline(parts, name, ',');) {
      if (std::ranges::count(all_scenarios(), std::string_view{name}, &Scenario::name) == 0) {
        return cli::expecting("names of scenarios, such as lost-reply,idle, and there is no " +
                              in_quotes(name));
      }
      names.insert(name);
    }
    return {};
  };
}

/// Returns an exit status if the program should end at once.
std::optional<int> read_options(const ProgramUsage& usage, int argc, char** argv, Options& options) {
  auto& settings = options.settings;
  std::optional<Duration> bound;
  std::optional<int> jobs;
  cli::Flags flags;
  flags.heading("The registrar");
  flags.option("run", "CMD", cli::into(settings.run), "A registrar that stays running.");
  flags.option("declare", "CMD", cli::into(settings.declare),
               "A command that is run once at the start, and once after each change of the definition file.");
  flags.toggle(
      "fixed", settings.fixed,
      "The registrar has its own configuration. What it registers with no fault is what it must register.");
  flags.heading("The scenarios");
  flags.option("bound", "DURATION", cli::into_positive(bound),
               fmt::format("How long the registrar may take to start or to react ({}).",
                           format_duration(settings.bound)));
  flags.repeated("only", "NAME,...", scenarios_into(options.only), "Play only these scenarios.");
  flags.repeated("expect-fail", "NAME,...", scenarios_into(options.expect_fail),
                 "A failure of these scenarios does not change the exit status.");
  flags.option("jobs", "N", cli::into(jobs, 1, 64),
               fmt::format("How many scenarios run side by side ({}).", settings.jobs));
  flags.heading("The agent");
  word_option(flags, "profile", "PROFILE", settings.profile, "Which Consul the fake agent behaves as");
  flags.repeated(
      "upstream", "ADDR", upstream_into(settings.upstreams),
      "Pass requests on to this real agent, which must be empty, and is emptied after each scenario. "
      "It serves one scenario at a time. Its token is CONSUL_HTTP_TOKEN.");
  flags.heading("Output");
  flags.toggle("json", options.json, "Print JSON, and no text.");
  flags.option("junit", "FILE", cli::into(options.junit),
               "Also write the results to this file, as JUnit XML.");
  if (const auto status = usage.parse(std::move(flags), argc, argv)) return status;

  if (settings.run.empty() && settings.declare.empty())
    return usage.report("give --run CMD, --declare CMD or both");
  settings.bound = bound.value_or(settings.bound);
  settings.jobs = jobs.value_or(settings.jobs);
  if (const char* token = std::getenv("CONSUL_HTTP_TOKEN")) settings.upstream_token = Secret{token};
  for (const auto& upstream : settings.upstreams) {
    if (std::ranges::count(settings.upstreams, upstream) > 1)
      return usage.report("--upstream names " + upstream + " twice");
    if (const auto usable = check_upstream(settings, upstream); !usable)
      return usage.report("--upstream: " + usable.error().message);
  }
  return {};
}

std::vector<std::string> command_that_repeats(const char* program, const Settings& settings) {
  const Settings defaults;
  std::vector<std::string> words{program};
  if (settings.fixed) words.emplace_back("--fixed");
  if (!settings.run.empty()) words.insert(words.end(), {"--run", settings.run});
  if (!settings.declare.empty()) words.insert(words.end(), {"--declare", settings.declare});
  if (settings.bound != defaults.bound)
    words.insert(words.end(), {"--bound", format_duration(settings.bound)});
  if (settings.profile != defaults.profile)
    words.insert(words.end(), {"--profile", std::string{word_for(settings.profile)}});
  if (!settings.upstreams.empty()) words.insert(words.end(), {"--upstream", settings.upstreams.front()});
  return words;
}

/// Plays the scenarios, with a line of progress at a terminal. Returns the signal that interrupted them, if
/// any.
std::optional<int> play_until_signalled(const Settings& settings, std::vector<Row>& rows) {
  using namespace std::chrono_literals;
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&endings, signal);
  sigprocmask(SIG_BLOCK, &endings, nullptr);

  Progress progress;
  std::stop_source interruption;
  auto playing =
      std::async(std::launch::async, [&] { play_all(settings, rows, progress, interruption.get_token()); });
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  const auto started = TimePoint::clock::now();
  std::optional<int> received;
  while (playing.wait_for(100ms) != std::future_status::ready) {
    const timespec at_once{};
    if (const int signal = sigtimedwait(&endings, nullptr, &at_once); signal > 0) {
      received = signal;
      interruption.request_stop();
    }
    if (!shows_progress) continue;
    std::fputs(
        fmt::format("\r{} of {} scenarios done, {} failed or inconclusive, {}s", progress.finished.load(),
                    rows.size(), progress.bad.load(), (TimePoint::clock::now() - started) / 1s)
            .c_str(),
        stderr);
  }
  if (shows_progress) std::fputs(fmt::format("\r{:72}\r", "").c_str(), stderr);
  playing.get();
  return received;
}

int run_conform(int argc, char** argv) {
  const ProgramUsage usage{
      .name = "consul-sync-conform",
      .summary =
          "Gives a verdict on a program that registers services in Consul, by running it under faults.",
      .reference = fmt::format(conform_reference, describe_scenarios())};
  reserve_standard_descriptors();
  std::signal(SIGCHLD, SIG_DFL);  // If our parent ignores it, no child could be waited for.
  Options options;
  if (const auto status = read_options(usage, argc, argv, options)) return *status;
  std::ofstream junit;
  if (!options.junit.empty()) junit.open(options.junit);
  if (!junit)
    return usage.report(system_failure("--junit: cannot write " + in_quotes(options.junit)).value().message);

  std::vector<Row> rows;
  for (const auto& scenario : all_scenarios()) {
    const std::string name{scenario.name};
    if (options.only.empty() || options.only.contains(name))
      rows.push_back({&scenario, options.expect_fail.contains(name)});
  }
  if (const auto signal = play_until_signalled(options.settings, rows)) return 128 + *signal;

  const Report report{rows, command_that_repeats(argv[0], options.settings)};
  const bool has_lost_junit = junit.is_open() && !(junit << report.as_junit() << std::flush);
  if (has_lost_junit) fmt::print(stderr, "{}: cannot write {}\n", usage.name, in_quotes(options.junit));
  fmt::print("{}", options.json ? report.as_json() : report.as_text());
  return has_lost_junit || std::ranges::any_of(rows, &Row::is_bad) ? 1 : 0;
}

}  // namespace
}  // namespace consul_sync::mocks::conform

int main(int argc, char** argv) try {
  return consul_sync::mocks::conform::run_conform(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "consul-sync-conform: %s\n", error.what());
  return 1;
}
