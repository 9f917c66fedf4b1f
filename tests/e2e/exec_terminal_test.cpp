#include <array>
#include <chrono>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "base/posix.h"
#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

/// An interactive shell on a terminal of its own, where `$SYNC` is consul-sync.
class Terminal {
 public:
  explicit Terminal(const CliFixture& cli)
      : keyboard_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)) {
    REQUIRE(unlockpt(keyboard_.get()) == 0);
    auto command = cli.command({});
    command.args = {"sh", "-c", "exec setsid --ctty --wait sh -i <$0 >$0 2>&1", ptsname(keyboard_.get())};
    command.env["SYNC"] = program;
    // The leak check stops the process with ptrace, and can hang when job control signals it meanwhile.
    command.env["ASAN_OPTIONS"] = "detect_leaks=0";
    shell_.emplace(std::move(command));
  }

  void type(const std::string& keys) const { REQUIRE(write(keyboard_.get(), keys.data(), keys.size()) > 0); }

  /// Waits for these words, and forgets the screen up to their end.
  [[nodiscard]] bool shows(const std::string& words) {
    const bool shown = eventually([&] {
      std::array<char, 4096> buffer{};
      if (const auto count = read(keyboard_.get(), buffer.data(), buffer.size()); count > 0)
        screen_.append(buffer.data(), count);
      return screen_ == containing(words);
    });
    if (!shown) MESSAGE(screen_);
    if (shown) screen_.erase(0, screen_.find(words) + words.size());
    return shown;
  }

 private:
  Descriptor keyboard_;
  std::optional<Process> shell_;
  std::string screen_;
};

// The tests wait for the shell's own words, "shell got N". Our log has "status N" too, before the drain.

constexpr auto ctrl_c = "\x03";
constexpr auto ctrl_z = "\x1a";

REAL_CONSUL_TEST("Ctrl-C drains before the child hears it") {
  const CliFixture cli;
  cli.dir.write("app", "trap 'echo interrupted; exit 9' INT; echo up; while :; do sleep 0.05; done");
  Terminal terminal{cli};
  terminal.type("$SYNC exec --name web --shutdown-delay 100ms -- sh app; echo shell got $?\n");
  REQUIRE(terminal.shows("up"));
  REQUIRE(cli.wait_for_services({"web"}));
  terminal.type(ctrl_c);
  CHECK(terminal.shows("waiting 100ms"));
  CHECK(terminal.shows("interrupted"));
  CHECK(terminal.shows("shell got 9"));
  CHECK(cli.service_ids().empty());
}

REAL_CONSUL_TEST("the child can read the terminal, and be suspended and brought back") {
  CliFixture cli;
  // A slow removal shows up an exit that does not wait for it.
  cli.proxy.handle_with([forward = cli.proxy.forward](const http::Request& request) {
    if (request.target == containing("deregister"))
      http::pause(std::chrono::milliseconds{300}, request.stopping);
    return forward(request);
  });
  cli.dir.write("app", "while read line; do echo \"got $line\"; done; exit 4");
  Terminal terminal{cli};
  terminal.type("$SYNC exec --name web -- sh app\none\n");
  REQUIRE(terminal.shows("got one"));
  REQUIRE(cli.wait_for_services({"web"}));
  terminal.type(ctrl_z);
  REQUIRE(terminal.shows("Stopped"));
  terminal.type("fg; echo shell got $?\ntwo\n");
  CHECK(terminal.shows("got two"));
  terminal.type("\x04");
  CHECK(terminal.shows("shell got 4"));
  CHECK(cli.service_ids().empty());
}

REAL_CONSUL_TEST("a stop for want of the terminal that comes after the child was given it suspends nothing") {
  const CliFixture cli;
  cli.dir.write("app", "read line; kill -TTIN $$; exit 4");
  Terminal terminal{cli};
  terminal.type("$SYNC exec --name web -- sh app; echo shell got $?\none\n");
  CHECK(terminal.shows("shell got 4"));
}

REAL_CONSUL_TEST("a child that never reads the terminal can be suspended too") {
  const CliFixture cli;
  cli.dir.write("app", "echo up; until [ -e stop ]; do :; done; exit 4");
  Terminal terminal{cli};
  terminal.type("$SYNC exec --name web -- sh app\n");
  REQUIRE(terminal.shows("up"));
  terminal.type(ctrl_z);
  REQUIRE(terminal.shows("Stopped"));
  terminal.type(": >stop; fg; echo shell got $?\n");
  CHECK(terminal.shows("shell got 4"));
}

}  // namespace
}  // namespace consul_sync::testing
