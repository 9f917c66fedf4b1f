// What `run` and `exec` do when the host misbehaves.

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/posix.h"
#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

/// A named pipe that the test holds open at both ends, so that opening it never blocks and it never ends.
class HeldPipe {
 public:
  explicit HeldPipe(const std::string& path) {
    REQUIRE(mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0);
    pipe_ = Descriptor{open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)};
  }

  void fill() const {
    while (write(pipe_.get(), "x", 1) == 1) continue;
  }

  /// Writes a byte, and waits until another process has read it.
  [[nodiscard]] bool wait_for_reader() const {
    REQUIRE(write(pipe_.get(), "\n", 1) == 1);
    return eventually([&] {
      pollfd entry{.fd = pipe_.get(), .events = POLLIN};
      return poll(&entry, 1, 0) == 0;
    });
  }

 private:
  Descriptor pipe_;
};

REAL_CONSUL_TEST("with a full log pipe, run still follows edits, and exec still drains and ends") {
  const CliFixture cli;
  const HeldPipe log{cli.dir / "log"};
  log.fill();
  cli.dir.write("d/a.hcl", definition("a"));
  const auto run = cli.start_shell("exec consul-sync run d --owner me 2>log");
  const auto exec = cli.start_shell("exec consul-sync exec --name web --shutdown-delay 0 -- sleep 600 2>log");
  REQUIRE(cli.wait_for_services({"a", "web"}));

  cli.dir.write("d/bad.hcl", "services {");
  cli.dir.write("d/b.hcl", definition("b"));
  exec->signal(SIGTERM);
  CHECK(cli.wait_for_services({"a", "b"}));
  run->signal(SIGTERM);
  CHECK(exec->wait().status == 128 + SIGTERM);
  CHECK(run->wait().status == 0);
}

REAL_CONSUL_TEST("log lines that are lost show in the metrics") {
  const CliFixture cli;
  cli.dir.write("a.hcl", definition("a"));
  const auto sync = cli.start_shell("exec consul-sync run a.hcl --listen " + cli.listen + " 2>/dev/full");
  REQUIRE(cli.wait_until_ready());
  CHECK(eventually([&] {
    const auto metrics = cli.page("/metrics").body;
    return has(metrics, "\nconsul_sync_log_lines_dropped_total ") && !has(metrics, "dropped_total 0\n");
  }));
}

REAL_CONSUL_TEST("a pipe among the files is reported, and stops neither edits nor signals") {
  const CliFixture cli;
  cli.dir.write("d/a.hcl", definition("a"));
  const auto sync = cli.start({"run", "d", "--owner", "me", "--sidecar", "--shutdown-delay", "0"});
  REQUIRE(cli.wait_for_services({"a"}));
  REQUIRE(mkfifo((cli.dir / "d/pipe.json").c_str(), S_IRUSR) == 0);
  CHECK(wait_for_log(*sync, "pipe.json"));
  cli.dir.write("d/b.hcl", definition("b"));
  CHECK(cli.wait_for_services({"a", "b"}));
  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 0);
  CHECK(occurrences(sync->err(), "pipe.json") == 1);
  CHECK(cli.service_ids().empty());
}

TEST_CASE("while standard input is being read, SIGHUP is harmless and SIGTERM ends the process") {
  const struct {
    std::string arguments;
    int status;
  } rows[] = {{"run - --owner me", 0},
              {"run - --owner me --sidecar", 0},
              {"exec - --owner me -- touch started", 128 + SIGTERM}};
  for (const auto& row : rows) {
    CAPTURE(row.arguments);
    const CliRunner cli;
    const HeldPipe input{cli.dir / "input"};
    const auto sync = cli.start_shell("exec consul-sync " + row.arguments + " <input");
    REQUIRE(input.wait_for_reader());
    sync->signal(SIGHUP);
    REQUIRE(input.wait_for_reader());
    sync->signal(SIGTERM);
    CHECK(sync->wait().status == row.status);
    CHECK_FALSE(std::filesystem::exists(cli.dir / "started"));
  }
}

REAL_CONSUL_TEST("with descriptors 0 to 2 closed, no socket takes their place, and scripts still run") {
  const CliFixture cli;
  cli.dir.write("a.hcl",
                R"(service { name = "a" check { name = "s" args = ["echo", "hi"] interval = "1s" } })");
  const auto sync = cli.start_shell("exec consul-sync run a.hcl --enable-script-checks <&- >&- 2>&-");
  CHECK(eventually([&] { return cli.check("s").output == "hi\n"; }));
  for (const char* number : {"0", "1", "2"}) {
    const auto link = "/proc/" + std::to_string(sync->pid()) + "/fd/" + number;
    CHECK(std::filesystem::read_symlink(link) == "/dev/null");
  }
  CHECK(cli.shell("consul-sync render a.hcl >&-").status == 1);
}

REAL_CONSUL_TEST("a file that is half written when run starts is not read until it is closed") {
  const CliFixture cli;
  cli.dir.write("d/a.hcl", definition("a") + definition("b"));
  cli.dir.write("d/witness.hcl", definition("witness"));
  cli.run_ok({"apply", "d/a.hcl", "--owner", "me"});
  const Descriptor writer{open((cli.dir / "d/a.hcl").c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC)};
  const auto half = definition("a", "tags = [\"half\"]");
  REQUIRE(write(writer.get(), half.data(), half.size()) > 0);

  const auto sync = cli.start({"run", "d", "--owner", "me", "--listen", cli.listen});
  CHECK(cli.wait_for_services({"a", "b", "witness"}));
  CHECK(cli.page("/readyz").body == containing("not every input has loaded"));
  CHECK(cli.service("a").tags.empty());
}

REAL_CONSUL_TEST("an exec that has drained sends nothing more, and its successor keeps the service") {
  CliFixture cli;
  const Words arguments{"exec", "--name", "web", "--shutdown-delay", "1h", "--resync-interval", "100ms",
                        "--",   "sleep",  "600"};
  const auto old_exec = cli.start(arguments);
  REQUIRE(cli.wait_for_services({"web"}));
  old_exec->signal(SIGTERM);
  REQUIRE(wait_for_log(*old_exec, "waiting 1h"));

  cli.proxy.forget_requests();
  cli.bypass_proxy();
  const auto new_exec = cli.start(arguments);
  // Each repair takes a resync, so the old process has had as long for its own.
  for (int round = 0; round < 3; ++round) {
    REQUIRE(cli.wait_for_services({"web"}));
    cli.put("/v1/agent/service/deregister/" + cli.service("web").id.str());
  }
  CHECK(cli.wait_for_services({"web"}));
  CHECK(cli.proxy.requests().empty());
}

REAL_CONSUL_TEST("a drain spares the service of a successor that has registered already") {
  const CliFixture cli;
  const Words arguments{"exec", "--name", "web", "--shutdown-delay", "0", "--", "sleep", "600"};
  const auto old_exec = cli.start(arguments);
  REQUIRE(cli.wait_for_services({"web"}));
  const auto old_meta = cli.service("web").meta;
  const auto new_exec = cli.start(arguments);
  REQUIRE(eventually([&] { return cli.service("web").meta != old_meta; }));
  old_exec->signal(SIGTERM);
  CHECK(old_exec->wait().status == 128 + SIGTERM);
  CHECK(occurrences(old_exec->err(), "error") == 0);
  CHECK(std::ranges::none_of(cli.proxy.requests(),
                             [](const auto& request) { return has(request.target, "deregister"); }));
}

std::size_t count_tcp_sockets(const Process& process) {
  const auto tcp_table = contents_of("/proc/net/tcp");
  // Two descriptors may refer to one socket.
  std::set<ino_t> sockets;
  for (const auto& link : std::filesystem::directory_iterator{fmt::format("/proc/{}/fd", process.pid())}) {
    struct stat file{};
    if (stat(link.path().c_str(), &file) == 0 && S_ISSOCK(file.st_mode) &&
        has(tcp_table, fmt::format(" {} ", file.st_ino)))
      sockets.insert(file.st_ino);
  }
  return sockets.size();
}

REAL_CONSUL_TEST("an idle exec holds one connection, and without a lease still notices a lost service") {
  const CliFixture cli;
  const auto sync = cli.start({"exec", "--name", "web", "--lease", "0", "--", "sleep", "600"});
  REQUIRE(cli.wait_for_services({"web"}));
  cli.put("/v1/agent/service/deregister/" + cli.service("web").id.str());
  // The default resync interval would take 27 s or more.
  CHECK(eventually([&] { return cli.service_names() == Names{"web"}; }, std::chrono::seconds{25}));
  CHECK(eventually([&] { return count_tcp_sockets(*sync) <= 1; }));
}

REAL_CONSUL_TEST("readiness follows a check that fails, even with a long resync interval") {
  const CliFixture cli;
  const auto sync = cli.start({"exec", "--name", "web", "--check-ttl", "1h", "--listen", cli.listen,
                               "--resync-interval", "1h", "--", "sleep", "600"});
  REQUIRE(cli.wait_for_services({"web"}));
  const auto check = cli.check("ttl").id.str();
  cli.put("/v1/agent/check/pass/" + check);
  REQUIRE(cli.wait_until_ready());
  cli.put("/v1/agent/check/fail/" + check);
  CHECK(eventually([&] { return cli.page("/readyz").status == 503; }));
}

REAL_CONSUL_TEST("a file that keeps changing holds back another file's removals only for a while") {
  const CliFixture cli;
  cli.dir.write("d/busy.hcl", definition("busy"));
  cli.dir.write("d/a.hcl", definition("kept") + definition("dropped"));
  cli.dir.write("d/b.hcl", definition("deleted"));
  const auto sync = cli.start({"run", "d", "--owner", "me"});
  REQUIRE(cli.wait_for_services({"busy", "kept", "dropped", "deleted"}));
  cli.dir.write("d/a.hcl", definition("kept"));
  std::filesystem::remove(cli.dir / "d/b.hcl");
  int edits = 0;
  CHECK(eventually([&] {
    cli.dir.write("d/busy.hcl", definition("busy", "# " + std::to_string(++edits)));
    return cli.service_names() == Names{"busy", "kept"};
  }));
}

REAL_CONSUL_TEST("scripts that hang cannot use up the descriptors that another script needs") {
  const CliFixture cli;
  const auto scripted = [](const std::string& name, const Words& args) {
    return Json{{"name", name},
                {"check", {{"name", name}, {"args", args}, {"interval", "1s"}, {"timeout", "1h"}}}};
  };
  std::vector<Json> hanging;
  hanging.reserve(70);
  for (int index = 0; index < 70; ++index)
    hanging.push_back(scripted("h" + std::to_string(index), {"sh", "-c", "echo >>started; exec sleep 600"}));
  cli.dir.write("d/hanging.json", definitions(hanging));
  const auto sync = cli.start_shell("ulimit -n 64; exec consul-sync run d --owner me --enable-script-checks");
  REQUIRE(eventually([&] { return contents_of(cli.dir / "started").size() == hanging.size(); }));

  cli.dir.write("d/ok.json", definitions({scripted("ok", {"true"})}));
  CHECK(eventually([&] { return cli.passing("ok") == 1; }));
  CHECK(cli.check("ok").output == containing("not captured"));
}

#ifdef __SANITIZE_ADDRESS__
constexpr bool can_limit_address_space = false;  // The sanitizer reserves terabytes.
#else
constexpr bool can_limit_address_space = true;
#endif

REAL_CONSUL_TEST("under a cap on address space, exec works, and a huge bad file fails alone") {
  const CliFixture cli;
  const auto capped = [](int mebibytes) {
    return can_limit_address_space ? "ulimit -v " + std::to_string(mebibytes << 10) + "; " : "";
  };
  const auto exec = cli.start_shell(capped(170) + "exec consul-sync exec --name web -- sleep 600");
  cli.dir.write("d/a.hcl", definition("a"));
  const auto run = cli.start_shell(capped(170) + "exec consul-sync run d --owner me");
  REQUIRE(cli.wait_for_services({"a", "web"}));

  std::string junk = R"({"services": [{})";
  for (int count = 0; count < (can_limit_address_space ? 400000 : 1000); ++count) junk += R"(,{"nme":"x"})";
  cli.dir.write("d/junk.json", junk + "]}");
  CHECK(wait_for_log(*run, "junk.json"));
  cli.dir.write("d/b.hcl", definition("b"));
  CHECK(cli.wait_for_services({"a", "b", "web"}));
  CHECK(exec->running());
}

REAL_CONSUL_TEST("a check with an interval over a minute is warned of") {
  const CliFixture cli;
  const auto checked_every = [](const std::string& name, const std::string& interval) {
    return definitions({{{"name", name}, {"check", {{"tcp", "127.0.0.1:1"}, {"interval", interval}}}}});
  };
  cli.dir.write("d/slow.json", checked_every("slow", "61s"));
  cli.dir.write("d/usual.json", checked_every("usual", "1m"));
  const auto sync = cli.start({"run", "d", "--owner", "me"});
  REQUIRE(cli.wait_for_services({"slow", "usual"}));
  CHECK(wait_for_log(*sync, R"(service "slow" has a check with an interval of 1m1s)"));
  CHECK(occurrences(sync->err(), "with an interval of") == 1);
}

}  // namespace
}  // namespace consul_sync::testing
