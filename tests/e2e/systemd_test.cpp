#include <csignal>

#include "e2e/cli_fixture.h"
#include "support/notify_socket.h"

namespace consul_sync::testing {
namespace {

struct UnderSystemd : CliFixture {
  using CliFixture::CliFixture;

  [[nodiscard]] std::unique_ptr<Process> start_unit(Words arguments) {
    env["NOTIFY_SOCKET"] = systemd.path;
    env["WATCHDOG_USEC"] = "150000";
    return start(std::move(arguments));
  }

  [[nodiscard]] bool wait_for_message(const std::string& message, std::size_t times = 1) {
    return eventually([&] { return systemd.count(message) >= times; });
  }

  NotifySocket systemd{dir / "notify"};
};

const Words exec_with_ttl{"exec", "--name", "web",   "--check-ttl", "1h", "--shutdown-delay",
                          "0",    "--",     "sleep", "600"};

REAL_CONSUL_TEST("systemd hears that run is ready once the services are registered") {
  UnderSystemd host;
  host.dir.write("web.hcl", definition("web"));
  host.systemd.fill_queue();
  const auto sync = host.start_unit({"run", "web.hcl"});
  CHECK(wait_for_log(*sync, "cannot notify systemd"));
  CHECK(host.wait_for_message("READY=1"));
  CHECK(host.service_names() == Names{"web"});
  CHECK(host.wait_for_message("WATCHDOG=1", 5));
  sync->signal(SIGTERM);
  CHECK(host.wait_for_message("STOPPING=1"));
  CHECK(host.systemd.count("READY=1") == 1);
}

TEST_CASE("run and exec start under systemd while Consul is down, with a warning") {
  CliRunner cli;
  NotifySocket systemd{cli.dir / "notify"};
  cli.env["NOTIFY_SOCKET"] = systemd.path;
  cli.env["WATCHDOG_USEC"] = "150000";
  cli.env["WATCHDOG_PID"] = "1";
  cli.dir.write("web.hcl", definition("web"));
  std::size_t starts = 0;
  for (const auto& arguments : {Words{"run", "web.hcl"}, exec_with_ttl}) {
    const auto sync = cli.start(arguments);
    ++starts;
    CHECK(eventually([&] { return systemd.count("READY=1") == starts; }));
    CHECK(wait_for_log(*sync, "no service can be registered yet"));
  }
  // The watchdog is another process's.
  CHECK(systemd.count("WATCHDOG=1") == 0);
}

REAL_CONSUL_TEST("exec is ready once its checks pass, and keeps maintenance mode through a restart") {
  UnderSystemd host;
  auto sync = host.start_unit(exec_with_ttl);
  REQUIRE(host.wait_for_services({"web"}));
  REQUIRE(host.wait_for_message("WATCHDOG=1", host.systemd.count("WATCHDOG=1") + 30));
  CHECK(host.systemd.count("READY=1") == 0);
  host.put("/v1/agent/check/pass/" + host.check("ttl").id.str());
  CHECK(host.wait_for_message("READY=1"));

  host.run_ok({"maint", "enable", "web", "--reason", "disk swap"});
  // Counting empties the socket's queue, which the watchdog's messages have filled meanwhile.
  CHECK(host.systemd.count("STOPPING=1") == 0);
  sync->signal(SIGTERM);
  CHECK(host.wait_for_message("STOPPING=1"));
  CHECK(sync->wait().err == containing("has stopped in maintenance mode"));
  CHECK(eventually([&] { return host.causes("web") == Words{"maintenance", "stopped"}; }));

  sync = host.start_unit(exec_with_ttl);
  REQUIRE(eventually([&] { return !host.check("ttl").id.empty(); }));
  host.put("/v1/agent/check/pass/" + host.check("ttl").id.str());
  CHECK(host.wait_for_message("READY=1", 2));
  CHECK(eventually([&] { return host.causes("web") == Words{"maintenance"}; }));
  CHECK(host.check("Service Maintenance Mode").notes == "disk swap");

  host.run_ok({"maint", "disable", "web"});
  sync->signal(SIGTERM);
  CHECK(sync->wait().err == containing("): consul-sync got SIGTERM"));
  CHECK(host.services().empty());
}

}  // namespace
}  // namespace consul_sync::testing
