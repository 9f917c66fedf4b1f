#include <csignal>
#include <filesystem>

#include <doctest/doctest.h>

#include "model/registration.h"
#include "probe/probe_scheduler.h"
#include "probe/script/script_prober.h"
#include "support/eventually.h"
#include "support/temp_dir.h"

namespace consul_sync::probing {
namespace {

using namespace std::chrono_literals;
using testing::eventually;

Check script_check(std::vector<std::string> args) {
  return {.name = "script", .probe = LocalScriptProbe{std::move(args)}, .interval = 10s, .timeout = 5s};
}

Check shell_check(const std::string& script) { return script_check({"sh", "-c", script}); }

Probers script_prober() {
  Probers probers;
  probers.push_back(std::make_unique<ScriptProber>(Log{}));
  return probers;
}

/// Runs real processes, on a clock that the test moves.
struct Scripted {
  void declare(const Check& check) {
    const auto resolved = resolve({.id = "w", .services = {{.name = "web", .checks = {check}}}}, "me");
    const auto before = std::exchange(jobs, jobs_of(resolved.value().front()));
    jobs.front().environment = {{"DIR", dir.path()}};
    scheduler.replace(before, jobs);
  }

  /// Lets this much time pass, and waits until no script runs.
  void run_due(Duration later = {}) {
    now += later;
    REQUIRE(eventually([&] {
      for (auto& [job, result] : scheduler.advance(now)) reports.push_back(std::move(result));
      return scheduler.wakeup().descriptors.empty();
    }));
  }

  /// Starts a script that hangs, and returns the /proc entry of a process that it has started.
  std::string start_hanging() {
    declare(shell_check("echo so far; sleep 600 & echo $! > $DIR/new; mv $DIR/new $DIR/pid; wait"));
    scheduler.advance(now);
    REQUIRE(eventually([&] { return std::filesystem::exists(dir / "pid"); }));
    return "/proc/" + std::to_string(std::stoi(testing::contents_of(dir / "pid")));
  }

  static bool dies(const std::string& process) {
    return eventually([&] { return testing::contents_of(process + "/cmdline").empty(); });
  }

  testing::TempDir dir;
  std::vector<ProbeJob> jobs;
  std::vector<ProbeResult> reports;
  ProbeScheduler scheduler{script_prober(), [this](const JobKey&) { return jobs.front(); }};
  TimePoint now;
};

TEST_CASE("a script's end is its health, and what it wrote is its output") {
  const struct {
    Check check;
    Health health;
    std::string output;
  } rows[] = {
      {shell_check("echo out; echo err >&2"), Health::passing, "out\nerr\n"},
      {shell_check("exit 1"), Health::warning, "the script exited with 1"},
      {shell_check("echo down; exit 2"), Health::critical, "down\n"},
      {shell_check("kill -HUP $$"), Health::critical, "the script was killed by SIGHUP"},
      {script_check({"/no/such"}), Health::critical, "cannot run \"/no/such\": No such file or directory"},
      {script_check({"echo", "$DIR; exit 2", "*"}), Health::passing, "$DIR; exit 2 *\n"},
      {script_check({"cat"}), Health::passing, ""},
      {shell_check("sleep 600 & echo left"), Health::passing, "left\n"},
      {script_check({"ls", "/proc/self/fd"}), Health::passing, "0\n1\n2\n3\n"},  // The last is its own.
      {shell_check("yes | tr -d '\\n' | head -c 1000000"), Health::passing,
       std::string(4084, 'y') + "\n[truncated]"},
  };
  for (const auto& row : rows) {
    CAPTURE(std::get<LocalScriptProbe>(row.check.probe).args.back());
    Scripted scripted;
    scripted.declare(row.check);
    scripted.run_due();
    REQUIRE(scripted.reports.size() == 1);
    CHECK(scripted.reports[0].health == row.health);
    CHECK(scripted.reports[0].output == row.output);
  }
}

TEST_CASE_FIXTURE(Scripted, "a script runs once an interval, and an edit elsewhere does not restart that") {
  declare(shell_check("true"));
  run_due();
  declare(shell_check("true"));
  run_due(9s);
  CHECK(reports.size() == 1);
  CHECK(scheduler.wakeup().deadline == now + 1s);
  run_due(1s);
  CHECK(reports.size() == 2);

  declare(shell_check("exit 2"));
  run_due();
  CHECK(reports.back().health == Health::critical);
}

TEST_CASE_FIXTURE(Scripted,
                  "a slightly late probe keeps its schedule, and a very late one starts a new one") {
  now += 1h;
  declare(shell_check("true"));
  run_due();
  run_due(10s + 30ms);
  CHECK(scheduler.wakeup().deadline == now + 10s - 30ms);
  run_due(14s);
  CHECK(scheduler.wakeup().deadline == now + 10s);
}

TEST_CASE_FIXTURE(Scripted, "a timeout kills all that the script started") {
  const auto process = start_hanging();
  run_due(5s);
  REQUIRE(reports.size() == 1);
  CHECK(reports[0].health == Health::critical);
  CHECK(reports[0].output == "the script timed out after 5s\nso far\n");
  CHECK(dies(process));
}

TEST_CASE_FIXTURE(Scripted, "a script goes with its workload") {
  const auto process = start_hanging();
  scheduler.replace(jobs, {});
  CHECK(dies(process));
  CHECK(eventually([&] {
    scheduler.advance(now);
    return scheduler.wakeup().deadline == TimePoint::max();
  }));
}

TEST_CASE_FIXTURE(Scripted,
                  "the first result counts at once, thresholds count later ones, and the TTL is renewed") {
  auto check = shell_check("exit $(cat $DIR/status)");
  check.success_before_passing = 2;
  check.failures_before_warning = 2;
  check.failures_before_critical = 3;
  declare(check);
  for (const char* status : {"0", "0", "2", "0", "2", "2", "2", "0", "0"}) {
    dir.write("status", status);
    run_due(10s);
  }
  std::string reported;
  for (const auto& report : reports) reported += "pwc"[static_cast<int>(report.health)];
  CHECK(reported == "pppppwccp");
}

TEST_CASE("the agent's scripts are taken over, but not those in a container") {
  const Check in_container{.probe = AgentScriptProbe{.args = {"true"}, .docker_container_id = "c0ffee"}};
  const Service service{.checks = {{.probe = AgentScriptProbe{.args = {"true"}}}, in_container}};
  Workload workload{.services = {service}};
  workload.services[0].sidecar = service;
  run_scripts_locally(workload);
  const std::vector<Check> expected{{.probe = LocalScriptProbe{{"true"}}}, in_container};
  CHECK(workload.services[0].checks == expected);
  CHECK(workload.services[0].sidecar->checks == expected);
}

}  // namespace
}  // namespace consul_sync::probing
