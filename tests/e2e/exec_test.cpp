#include <csignal>

#include "e2e/cli_fixture.h"
#include "e2e/slow.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

/// `exec FLAGS -- sh -c SCRIPT`
Words exec_of(Words flags, const std::string& script) {
  flags.insert(flags.begin(), "exec");
  flags.insert(flags.end(), {"--", "sh", "-c", script});
  return flags;
}

const std::string then_idle = "; echo up; while :; do sleep 0.05; done";

bool is_gone(const std::string& pid) {
  return contents_of("/proc/" + std::to_string(std::stoi(pid)) + "/cmdline").empty();
}

REAL_CONSUL_TEST("exec registers what its flags say for as long as the child lives") {
  const CliFixture cli;
  const StubServer app;
  const auto port = std::to_string(app.port());
  const auto sync = cli.start(exec_of({"--name", "web", "--port", port, "--address", "127.0.0.1", "--tag",
                                       "a,b https://x//y", "--tag", "c", "--meta", "k=v=w", "--check-http",
                                       "/health?deep=1", "--check-interval", "1s", "--shutdown-delay", "1h"},
                                      "until [ -e stop ]; do sleep 0.05; done; exit 7"));
  REQUIRE(eventually([&] { return cli.passing("web") == 1; }));
  auto web = cli.service("web");
  CHECK(web.tags == Tags{"a,b https://x//y", "c"});
  CHECK(web.meta["k"] == "v=w");
  CHECK(web.meta["sync-owner"] == "exec:web/127.0.0.1:" + port);
  CHECK(app.requests().at(0).target == "/health?deep=1");

  cli.dir.write("stop", "");
  CHECK(sync->wait().status == 7);
  CHECK(sync->err() == containing("warning the command exited with 7"));
  CHECK(sync->err() == containing("): the command exited with 7"));
  CHECK(cli.service_ids().empty());
}

REAL_CONSUL_TEST("at SIGTERM the child hears nothing until the agent has confirmed and the delay is over") {
  CliFixture cli;
  const auto sync = cli.start(
      exec_of({"--name", "web", "--shutdown-delay", "1s"},
              "trap 'echo HUP' HUP; trap 'echo USR1' USR1; trap 'echo TERM; exit 5' TERM" + then_idle));
  REQUIRE(cli.wait_for_services({"web"}));
  REQUIRE(wait_for_output(*sync, "up"));
  sync->signal(SIGHUP);
  CHECK(wait_for_output(*sync, "HUP"));
  sync->signal(SIGUSR1);
  CHECK(wait_for_output(*sync, "USR1"));
  CHECK(cli.service_names() == Names{"web"});

  cli.proxy.handle_with([forward = cli.proxy.forward](const http::Request& request) {
    if (request.target == containing("deregister")) http::pause(500ms, request.stopping);
    return forward(request);
  });
  const auto asked_at = TimePoint::clock::now();
  sync->signal(SIGTERM);
  CHECK(wait_for_output(*sync, "TERM"));
  CHECK(TimePoint::clock::now() - asked_at >= 1500ms);
  CHECK(cli.service_ids().empty());
  CHECK(sync->wait().status == 5);
}

REAL_CONSUL_TEST("the child starts though Consul is down, and the drain does not wait for it for ever") {
  CliFixture cli{ConsulOptions{}};
  cli.bypass_proxy();
  cli.consul.kill();
  const auto sync = cli.start(exec_of({"--name", "web", "--shutdown-delay", "0"}, "echo up; exec sleep 600"));
  CHECK(wait_for_output(*sync, "up"));
  cli.consul.restart(RealConsul::Data::wiped);
  CHECK(cli.wait_for_services({"web"}));

  cli.consul.kill();
  sync->signal(SIGINT);
  CHECK(sync->wait().status == 128 + SIGINT);
  CHECK(sync->err() == containing("is not removed"));
}

REAL_CONSUL_TEST("a child that will not stop is killed, and so is what a child leaves behind") {
  const CliFixture cli;
  const Words flags{"--name", "web", "--shutdown-delay", "0", "--kill-timeout", "100ms"};
  const auto stubborn = cli.start(exec_of(flags, "trap '' TERM" + then_idle));
  REQUIRE(wait_for_output(*stubborn, "up"));
  stubborn->signal(SIGTERM);
  CHECK(stubborn->wait().status == 128 + SIGKILL);

  const auto careless = run(cli.command(exec_of(flags, "trap '' TERM; sleep 600 & echo $!")));
  CHECK(careless.status == 0);
  CHECK(eventually([&] { return is_gone(careless.out); }));
}

REAL_CONSUL_TEST("a job decides how its command is stopped, unless a flag does") {
  const CliFixture cli;
  cli.dir.write("web.nomad", R"(job "web" {
  group "web" {
    shutdown_delay = "10ms"
    task "t" {
      driver         = "exec"
      shutdown_delay = "20ms"
      kill_signal    = "SIGUSR2"
      kill_timeout   = "25s"
      service { name = "web" }
    }
  }
})");
  const auto stop = [&](const Words& flags) {
    const auto sync = cli.start(exec_of(flags, "trap 'exit 7' USR2" + then_idle));
    REQUIRE(wait_for_output(*sync, "up"));
    sync->signal(SIGTERM);
    return sync->wait();
  };
  const auto by_job = stop({"web.nomad"});
  CHECK(by_job.status == 7);
  CHECK(by_job.err == containing("waiting 30ms"));
  CHECK(by_job.err == containing("SIGUSR2; it has 25s to end"));
  CHECK(stop({"web.nomad", "--kill-timeout", "1m"}).err == containing("SIGUSR2; it has 1m0s to end"));
}

REAL_CONSUL_TEST("the child inherits no blocked or ignored signal, and no descriptor of ours") {
  const CliFixture cli;
  const std::string look = "ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status";
  auto command = cli.command(exec_of({"--name", "web", "--listen", cli.listen}, look));
  command.args.insert(command.args.begin(), {"env", "--ignore-signal=CHLD,HUP"});
  const auto done = run(command);
  CHECK(done.status == 0);
  CHECK(done.out == run({{"sh", "-c", "ls /proc/self/fd"}}).out +
                        "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

REAL_CONSUL_TEST("replicas of one job get their own ports, and leave each other alone") {
  const CliFixture cli;
  cli.dir.write("web.nomad", R"(job "web" {
  group "web" {
    shutdown_delay = "10ms"
    network {
      port "http" {}
    }
    service {
      name = "web"
      port = "http"
    }
    task "t" { driver = "exec" }
  }
})");
  const auto args = exec_of({"web.nomad"}, "echo $NOMAD_PORT_http $CONSUL_SYNC_SERVICE_ID" + then_idle);
  const auto first = cli.start(args);
  const auto second = cli.start(args);
  REQUIRE(eventually([&] { return cli.passing("web") == 2; }));
  first->signal(SIGTERM);
  CHECK(first->wait().err == containing("waiting 10ms"));

  REQUIRE(wait_for_output(*second, "up"));
  auto left = cli.service("web");
  CHECK(cli.passing("web") == 1);
  CHECK(second->out() == std::to_string(left.port) + " " + left.id.str() + "\nup\n");
  CHECK(left.meta["sync-owner"] == "exec:web/:" + std::to_string(left.port));
  CHECK(occurrences(second->err(), "repaired") == 0);
}

REAL_CONSUL_TEST("exec is ready once the child has renewed its own TTL check, even with no watches") {
  const CliFixture cli;
  const auto sync = cli.start(exec_of(
      {"--name", "web", "--check-ttl", "1h", "--listen", cli.listen, "--no-watch", "--resync-interval", "1h"},
      "echo $CONSUL_SYNC_CHECK_ID" + then_idle));
  REQUIRE(wait_for_output(*sync, "up"));
  CHECK(eventually([&] { return cli.page("/readyz").body == containing("critical"); }));
  CHECK(cli.consul.put("/v1/agent/check/pass/" + sync->out().substr(0, sync->out().find('\n'))).status ==
        200);
  CHECK(cli.wait_until_ready());
}

REAL_CONSUL_TEST("check_restart drains, stops the child and fails, though the child ends well") {
  const CliFixture cli;
  cli.dir.write("web.nomad", R"(job "web" {
  group "web" {
    network {
      port "http" {}
    }
    service {
      name = "web"
      port = "http"
      check {
        type     = "tcp"
        interval = "1s"
        timeout  = "1s"
        check_restart {
          limit = 2
          grace = "1s"
        }
      }
    }
    task "t" { driver = "exec" }
  }
})");
  const auto done = run(cli.command(
      exec_of({"web.nomad", "--shutdown-delay", "0"}, "trap 'echo TERM; exit 0' TERM" + then_idle)));
  CHECK(done.status == 1);
  CHECK(done.out == "up\nTERM\n");
  CHECK(done.err == containing("should restart"));
  CHECK(cli.service_ids().empty());
}

void kill_a_leaseholder(const CliFixture& cli) {
  const auto sync = cli.start(exec_of({"--name", "web", "--lease", "2s"}, "echo $$" + then_idle));
  REQUIRE(eventually([&] { return cli.passing("web") == 1; }));
  REQUIRE(wait_for_output(*sync, "up"));
  sync->signal(SIGKILL);
  CHECK(eventually([&] { return is_gone(sync->out()); }));
  CHECK(eventually([&] { return cli.passing("web") == 0; }));
  CHECK(cli.service_names() == Names{"web"});
}

REAL_CONSUL_TEST("after SIGKILL the child dies too, and the lease turns its service critical") {
  kill_a_leaseholder(CliFixture{});
}

void outwait_the_reaper() {
  const CliFixture cli;
  kill_a_leaseholder(cli);
  CHECK(eventually([&] { return cli.service_ids().empty(); }, 3min));
}

[[maybe_unused]] const bool reaper_outwaited =
    add_slow_test("after SIGKILL, Consul reaps the service", outwait_the_reaper, __FILE__, __LINE__);

Words as_process_one() { return {"unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child"}; }

bool can_be_process_one() {
  auto args = as_process_one();
  args.emplace_back("true");
  return is_on_path("consul") && is_on_path("unshare") && run({args}).status == 0;
}

TEST_CASE("as PID 1, exec reaps orphans and obeys SIGTERM" * doctest::skip(!can_be_process_one())) {
  const CliFixture cli;
  auto command = cli.command(exec_of({"--name", "web", "--shutdown-delay", "0"},
                                     "orphan=$(sleep 0.1 >/dev/null & echo $!)\n"
                                     "while [ -e /proc/$orphan ] || [ ! -e stop ]; do sleep 0.05; done\n"
                                     "echo $PPID; kill -TERM 1; exec sleep 600"));
  const auto prefix = as_process_one();
  command.args.insert(command.args.begin(), prefix.begin(), prefix.end());
  const Process init{command};
  CHECK(cli.wait_for_services({"web"}));
  cli.dir.write("stop", "");
  CHECK(init.wait().status == 128 + SIGTERM);
  CHECK(init.out() == "1\n");
  CHECK(cli.service_ids().empty());
}

REAL_CONSUL_TEST("exec registers the given weight, and stops the command with the given signal") {
  const CliFixture cli;
  const auto sync = cli.start(
      exec_of({"--name", "web", "--weight", "256", "--stop-signal", "usr2", "--shutdown-delay", "0"},
              "trap 'exit 9' USR2" + then_idle));
  REQUIRE(cli.wait_for_services({"web"}));
  REQUIRE(wait_for_output(*sync, "up"));
  CHECK(cli.service("web").weights == Weights{256, 1});
  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 9);
  CHECK(cli.run(exec_of({"--name", "web", "--stop-signal", "SIGNOPE"}, "true")).status == 3);
  CHECK(cli.run(exec_of({"--name", "web", "--weight", "0"}, "true")).status == 3);
}

}  // namespace
}  // namespace consul_sync::testing
