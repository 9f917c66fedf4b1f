#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "daemon/posix.h"
#include "e2e/stage.h"

namespace consul_sync::testing {
namespace {

namespace fs = std::filesystem;

std::string tagged(const std::string& tag) { return "tags = [\"" + tag + "\"]"; }

bool gets_tag(const Stage& stage, const std::string& name, const std::string& tag) {
  return eventually([&] { return stage.service(name).tags == Tags{tag}; });
}

std::size_t deregistrations(const RecordingProxy& proxy) {
  return std::ranges::count_if(
      proxy.requests(), [](const auto& request) { return request.target == containing("deregister"); });
}

REAL_CONSUL_TEST("run follows a file however it is saved, with one write an edit") {
  Stage stage;
  RecordingProxy proxy{stage.address};
  stage.address = proxy.address();
  const auto file = stage.dir.write("web.hcl", definition("web"));
  const auto sync = stage.start({"run", "web.hcl"});
  REQUIRE(stage.comes_to({"web"}));
  CHECK(stage.service("web").meta["sync-owner"] == "file:" + file);

  std::ofstream{file} << definition("web", tagged("in-place"));
  CHECK(gets_tag(stage, "web", "in-place"));

  fs::rename(file, file + "~");
  CHECK(logs(*sync, "No such file"));
  std::ofstream{file} << definition("web", tagged("as-vim"));
  CHECK(gets_tag(stage, "web", "as-vim"));

  for (const std::string version : {"v1", "v2"}) {
    stage.dir.write(version + "/web.hcl", definition("web", tagged(version)));
    fs::create_symlink(version, stage.dir / "new");
    fs::rename(stage.dir / "new", stage.dir / "..data");
    if (!fs::is_symlink(file)) {
      fs::create_symlink("..data/web.hcl", stage.dir / "new");
      fs::rename(stage.dir / "new", file);
    }
    CHECK(gets_tag(stage, "web", version));
  }

  sync->signal(SIGHUP);
  CHECK(logs(*sync, "SIGHUP"));
  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 0);
  CHECK(proxy.writes() == 5);
  CHECK(stage.passing("web") == 1);
  CHECK(stage.check_ids() == Names{"service:web"});
}

REAL_CONSUL_TEST("run follows a job's var file") {
  const Stage stage;
  stage.dir.write("web.nomad", R"(variable "tag" {}
job "web" {
  group "web" {
    service {
      name = "web"
      tags = [var.tag]
    }
    task "t" { driver = "exec" }
  }
})");
  stage.dir.write("etc/vars.hcl", "tag = \"one\"");
  const auto sync = stage.start({"run", "web.nomad", "-var-file", "etc/vars.hcl"});
  CHECK(gets_tag(stage, "web", "one"));
  stage.dir.write("etc/vars.hcl", "tag = \"two\"");
  CHECK(gets_tag(stage, "web", "two"));
  CHECK(stage.service("web").meta["sync-owner"] == "job:default/web");
}

REAL_CONSUL_TEST("a broken file keeps its services and is reported once, while the others carry on") {
  const Stage stage;
  stage.dir.write("d/empty.hcl", definition("empty"));
  stage.dir.write("d/cut.hcl", definition("cut"));
  stage.dir.write("d/open.hcl", definition("first") + definition("second"));
  stage.dir.write("d/good.hcl", definition("good") + definition("dropped"));
  const auto sync =
      stage.start({"run", "d", "--owner", "me", "--listen", stage.listen, "--log-format", "json"});
  REQUIRE(stage.becomes_ready());

  stage.dir.write("d/empty.hcl", "");
  stage.dir.write("d/cut.hcl", definition("cut").substr(0, 30));
  {
    std::ofstream slow{stage.dir / "d/open.hcl"};
    slow << definition("first") << std::flush;
    stage.dir.write("d/good.hcl", definition("good", tagged("edited")));
    CHECK(gets_tag(stage, "good", "edited"));
    slow << definition("second");
  }
  CHECK(stage.comes_to({"empty", "cut", "first", "second", "good"}));
  CHECK(occurrences(sync->err(), R"("level":"error")") == 2);
  CHECK(occurrences(sync->err(), "removed") == 1);
  CHECK(stage.page("/metrics").body == containing("consul_sync_input_errors 2\n"));
  CHECK(stage.page("/status").body == containing("d/cut.hcl"));
  CHECK(stage.page("/readyz").status == 200);
}

REAL_CONSUL_TEST("services move between files, and files are renamed, with no gap") {
  Stage stage;
  RecordingProxy proxy{stage.address};
  stage.address = proxy.address();
  stage.dir.write("d/a.hcl", definition("a") + definition("moved"));
  stage.dir.write("d/b.hcl", definition("b"));
  stage.dir.write("d/c.hcl", definition("deleted"));
  const auto sync = stage.start({"run", "d", "--owner", "me"});
  REQUIRE(stage.comes_to({"a", "b", "moved", "deleted"}));

  stage.dir.write("d/a.hcl", definition("a"));
  stage.dir.write("d/b.hcl", definition("b") + definition("moved"));
  fs::rename(stage.dir / "d/a.hcl", stage.dir / "d/z.hcl");
  fs::remove(stage.dir / "d/c.hcl");
  CHECK(stage.comes_to({"a", "b", "moved"}));
  CHECK(deregistrations(proxy) == 1);
  CHECK(proxy.writes() == 5);
}

REAL_CONSUL_TEST(
    "after a crash the leftover goes, but not before every input has loaded, and nothing is rewritten") {
  Stage stage;
  RecordingProxy proxy{stage.address};
  stage.address = proxy.address();
  stage.dir.write("d/a.hcl", definition("a") + definition("leftover"));
  stage.dir.write("d/b.hcl", definition("b"));
  const Words args{"run", "d", "--owner", "me", "--listen", stage.listen};
  auto sync = stage.start(args);
  REQUIRE(stage.becomes_ready());
  sync.reset();

  stage.dir.write("d/a.hcl", definition("a") + definition("witness"));
  stage.dir.write("d/b.hcl", "services {");
  proxy.forget_requests();
  sync = stage.start(args);
  REQUIRE(stage.comes_to({"a", "b", "leftover", "witness"}));
  // Once this removal has happened, those of the leftovers would have too.
  stage.dir.write("d/a.hcl", definition("a"));
  CHECK(stage.comes_to({"a", "b", "leftover"}));
  CHECK(stage.page("/readyz").status == 503);

  stage.dir.write("d/b.hcl", definition("b"));
  CHECK(stage.comes_to({"a", "b"}));
  CHECK(proxy.writes() == 3);
  CHECK(stage.becomes_ready());
}

REAL_CONSUL_TEST("a sidecar stays while it is declared, and goes with its connect block") {
  const Stage stage;
  const auto mesh = "connect { sidecar_service { port = " + std::to_string(free_port()) + " } }";
  stage.dir.write("web.hcl", definition("web", mesh) + definition("witness"));
  const auto sync = stage.start({"run", "web.hcl"});
  REQUIRE(stage.comes_to({"web", "web-sidecar-proxy", "witness"}));
  stage.dir.write("web.hcl", definition("web", mesh));
  CHECK(stage.comes_to({"web", "web-sidecar-proxy"}));
  stage.dir.write("web.hcl", definition("web"));
  CHECK(stage.comes_to({"web"}));
  CHECK(occurrences(sync->err(), "removed") == 2);
}

REAL_CONSUL_TEST("run reads standard input once") {
  const Stage stage;
  auto command = stage.command({"run", "-", "--owner", "me"});
  command.input = definition("web");
  const Process sync{command};
  REQUIRE(stage.comes_to({"web"}));
  sync.signal(SIGHUP);
  CHECK(logs(sync, "SIGHUP"));
  sync.signal(SIGINT);
  CHECK(sync.wait().status == 0);
  CHECK(occurrences(sync.err(), "error") == 0);
}

REAL_CONSUL_TEST("systemd hears that run is ready once the services are registered") {
  Stage stage;
  stage.env["NOTIFY_SOCKET"] = stage.dir / "notify";
  sockaddr_un address{.sun_family = AF_UNIX};
  stage.env["NOTIFY_SOCKET"].copy(address.sun_path, sizeof address.sun_path - 1);
  const daemon::Descriptor systemd{socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  REQUIRE(bind(systemd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  const auto heard = [&] {
    std::string state(64, '\0');
    state.resize(std::max<ssize_t>(recv(systemd.get(), state.data(), state.size(), 0), 0));
    return state;
  };

  stage.consul.kill();
  stage.dir.write("web.hcl", definition("web"));
  const auto sync = stage.start({"run", "web.hcl"});
  CHECK(logs(*sync, "error"));
  CHECK(heard().empty());
  stage.consul.restart(RealConsul::Data::wiped);
  CHECK(eventually([&] { return heard() == "READY=1"; }));
  CHECK(stage.service_names() == Names{"web"});
  sync->signal(SIGTERM);
  CHECK(eventually([&] { return heard() == "STOPPING=1"; }));
}

REAL_CONSUL_TEST("run and exec refuse a mistake before they start anything") {
  const Stage stage;
  stage.dir.write("d/web.hcl", definition("web"));
  stage.dir.write("bad.hcl", "services {");
  fs::create_directory(stage.dir / "empty");
  fs::permissions(stage.dir.write("my-app", "#!/no/such/shell\n"), fs::perms::owner_all);
  REQUIRE(mkfifo((stage.dir / "pipe").c_str(), S_IRUSR) == 0);
  const struct {
    Words args;
    int status;
    std::string words;
  } rows[] = {
      {{"run"}, 3, "INPUT"},
      {{"run", "d"}, 3, "--owner"},
      {{"run", "d/web.hcl", "--sidecar"}, 3, "--owner"},
      {{"run", "bad.hcl"}, 3, "bad.hcl:1"},
      {{"run", "d/wbe.hcl", "--owner", "me"}, 3, R"(did you mean "d/web.hcl"?)"},
      {{"run", "emtpy/", "--owner", "me"}, 3, R"(did you mean "empty"?)"},
      {{"run", "d/web.hcl", "--", "sleep", "9"}, 3, R"(no file or directory "sleep")"},
      {{"run", "pipe"}, 3, "a pipe has no default owner"},
      {{"run", "--name", "web"}, 3, "consul-sync exec"},
      {{"run", "empty", "--owner", "me"}, 3, "--allow-empty"},
      {{"run", "d/web.hcl", "--listen", "9100"}, 3, "HOST:PORT"},
      {{"run", "d/web.hcl", "--lease", "15ms"}, 3, "at least 1s"},
      {{"run", "d/web.hcl", "--listen", stage.address}, 1, "already in use; give --listen"},
      {{"run", "d/web.hcl", "--resync-interval", "0"}, 3, "--resync-interval"},
      {{"exec", "--name", "web"}, 3, "after --"},
      {{"exec", "--name", "web", "python3", "-m", "http.server"}, 3, "after --"},
      {{"exec", "--name", "--port", "80", "--", "echo"}, 3, "--name needs a value"},
      {{"exec", "d/web", "--", "echo"}, 3, R"(did you mean "d/web.hcl"?)"},
      {{"exec", "--", "echo"}, 3, "--name"},
      {{"exec", "bad.hcl", "--", "echo"}, 3, "bad.hcl:1"},
      {{"exec", "d", "--", "echo"}, 3, "--owner"},
      {{"exec", "d/web.hcl", "--tag", "x", "--", "echo"}, 3, "--tag"},
      {{"exec", "--name", "web", "--check-http", "/", "--", "echo"}, 3, "--port"},
      {{"exec", "--name", "web", "--port", "70000", "--", "echo"}, 3, "65535"},
      {{"exec", "--name", "web", "--port", "1", "--port", "2", "--", "echo"}, 3, "one --port"},
      {{"exec", "--name", "web", "--meta", "a.b=c", "--", "echo"}, 3, "a.b"},
      {{"exec", "--name", "web", "--no-check", "--check-ttl", "1s", "--", "echo"}, 3, "--no-check"},
      {{"exec", "--name", "web", "--listen", stage.address, "--", "echo"}, 1, "already in use"},
      {{"exec", "--name", "web", "--", "no-such-program"}, 127, "no-such-program"},
      {{"exec", "--name", "web", "--", "sleep 9"}, 127, "sh -c"},
      {{"exec", "--name", "web", "--", "my-app"}, 127, R"(write "./my-app")"},
      {{"exec", "--name", "web", "--", "./my-app"}, 127, "#! line"},
      {{"exec", "--name", "web", "--", "./bad.hcl"}, 126, "Permission denied"},
  };
  for (const auto& row : rows) {
    const auto done = run(stage.command(row.args));
    CHECK(done.err == containing(row.words));
    CHECK_MESSAGE(done.status == row.status, done.err);
    CHECK(done.out.empty());
  }
  CHECK(stage.service_ids().empty());
}

}  // namespace
}  // namespace consul_sync::testing
