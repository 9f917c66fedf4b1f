#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include <sys/stat.h>

#include "base/posix.h"
#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

namespace fs = std::filesystem;

std::string tagged(const std::string& tag) { return "tags = [\"" + tag + "\"]"; }

bool gets_tag(const CliFixture& cli, const std::string& name, const std::string& tag) {
  return eventually([&] { return cli.service(name).tags == Tags{tag}; });
}

std::size_t deregistrations(const RecordingProxy& proxy) {
  return std::ranges::count_if(
      proxy.requests(), [](const auto& request) { return request.target == containing("deregister"); });
}

REAL_CONSUL_TEST("run follows a file however it is saved, with one write an edit") {
  CliFixture cli;
  const auto file = cli.dir.write("web.hcl", definition("web"));
  const auto sync = cli.start({"run", "web.hcl"});
  REQUIRE(cli.wait_for_services({"web"}));
  CHECK(cli.service("web").meta["sync-owner"] == "file:" + file);

  std::ofstream{file} << definition("web", tagged("in-place"));
  CHECK(gets_tag(cli, "web", "in-place"));

  fs::rename(file, file + "~");
  CHECK(wait_for_log(*sync, "No such file"));
  std::ofstream{file} << definition("web", tagged("as-vim"));
  CHECK(gets_tag(cli, "web", "as-vim"));

  for (const std::string version : {"v1", "v2"}) {
    cli.dir.write(version + "/web.hcl", definition("web", tagged(version)));
    fs::create_symlink(version, cli.dir / "new");
    fs::rename(cli.dir / "new", cli.dir / "..data");
    if (!fs::is_symlink(file)) {
      fs::create_symlink("..data/web.hcl", cli.dir / "new");
      fs::rename(cli.dir / "new", file);
    }
    CHECK(gets_tag(cli, "web", version));
  }

  sync->signal(SIGHUP);
  CHECK(wait_for_log(*sync, "SIGHUP"));
  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 0);
  CHECK(cli.proxy.writes() == 5);
  CHECK(cli.passing("web") == 1);
  CHECK(cli.check_ids() == Names{"service:web"});
}

REAL_CONSUL_TEST("run follows a job's var file") {
  const CliFixture cli;
  cli.dir.write("web.nomad", R"(variable "tag" {}
job "web" {
  group "web" {
    service {
      name = "web"
      tags = [var.tag]
    }
    task "t" { driver = "exec" }
  }
})");
  cli.dir.write("etc/vars.hcl", "tag = \"one\"");
  const auto sync = cli.start({"run", "web.nomad", "-var-file", "etc/vars.hcl"});
  CHECK(gets_tag(cli, "web", "one"));
  cli.dir.write("etc/vars.hcl", "tag = \"two\"");
  CHECK(gets_tag(cli, "web", "two"));
  CHECK(cli.service("web").meta["sync-owner"] == "job:default/web");
}

REAL_CONSUL_TEST("run follows a secret's file, keeps the service passing, and never shows the secret") {
  CliFixture cli;
  cli.dir.write("web.hcl", R"hcl(variable "env" { default = "dev" }
service {
  name = "web"
  tags = [var.env]
  check {
    http     = "http://127.0.0.1:1/${trimspace(file("etc/key"))}"
    interval = "10000h"
    status   = "passing"
  }
})hcl");
  cli.dir.write("etc/key", "first-k3y\n");
  for (const std::string command : {"plan", "apply", "run", "purge"}) {
    const auto refused = cli.run({command, "web.hcl", "--var", "env=prod"});
    CHECK(refused.status == 3);
    CHECK(refused.err == containing("give --owner"));
  }
  const auto sync =
      cli.start({"run", "web.hcl", "--var", "env=prod", "--owner", "prod", "--listen", cli.listen});
  REQUIRE(gets_tag(cli, "web", "prod"));
  const auto digest = [&] { return cli.service("web").meta["sync-digest"]; };
  const auto first = digest();

  cli.dir.write("etc/key", "second-k3y\n");
  CHECK(eventually([&] { return digest() != first && !digest().ends_with("unconfirmed"); }));
  CHECK(cli.check("service:web").health == Health::passing);
  CHECK(deregistrations(cli.proxy) == 0);
  CHECK(cli.page("/status").body + sync->err() != containing("k3y"));

  sync->signal(SIGTERM);
  CHECK(sync->wait().status == 0);
  cli.dir.write("etc/key", "third-k3y\n");
  const auto plan = cli.run({"plan", "web.hcl", "--var", "env=prod", "--owner", "prod"});
  CHECK(plan.out == containing("[redacted]"));
  CHECK(plan.out + plan.err != containing("k3y"));
}

REAL_CONSUL_TEST("a broken file keeps its services and is reported once, while the others carry on") {
  const CliFixture cli;
  cli.dir.write("d/empty.hcl", definition("empty"));
  cli.dir.write("d/cut.hcl", definition("cut"));
  cli.dir.write("d/open.hcl", definition("first") + definition("second"));
  cli.dir.write("d/good.hcl", definition("good") + definition("dropped"));
  const auto sync = cli.start({"run", "d", "--owner", "me", "--listen", cli.listen, "--log-format", "json"});
  REQUIRE(cli.wait_until_ready());

  cli.dir.write("d/empty.hcl", "");
  cli.dir.write("d/cut.hcl", definition("cut").substr(0, 30));
  {
    std::ofstream slow{cli.dir / "d/open.hcl"};
    slow << definition("first") << std::flush;
    cli.dir.write("d/good.hcl", definition("good", tagged("edited")));
    CHECK(gets_tag(cli, "good", "edited"));
    slow << definition("second");
  }
  CHECK(cli.wait_for_services({"empty", "cut", "first", "second", "good"}));
  CHECK(eventually([&] { return occurrences(sync->err(), R"("level":"error")") == 2; }));
  CHECK(eventually([&] { return occurrences(sync->err(), "removed") == 1; }));
  CHECK(cli.page("/metrics").body == containing("consul_sync_input_errors 2\n"));
  CHECK(cli.page("/status").body == containing("d/cut.hcl"));
  CHECK(cli.page("/readyz").status == 200);
}

REAL_CONSUL_TEST("services move between files, and files are renamed, with no gap") {
  CliFixture cli;
  cli.dir.write("d/a.hcl", definition("a") + definition("moved"));
  cli.dir.write("d/b.hcl", definition("b"));
  cli.dir.write("d/c.hcl", definition("deleted"));
  const auto sync = cli.start({"run", "d", "--owner", "me"});
  REQUIRE(cli.wait_for_services({"a", "b", "moved", "deleted"}));

  cli.dir.write("d/a.hcl", definition("a"));
  cli.dir.write("d/b.hcl", definition("b") + definition("moved"));
  fs::rename(cli.dir / "d/a.hcl", cli.dir / "d/z.hcl");
  fs::remove(cli.dir / "d/c.hcl");
  CHECK(cli.wait_for_services({"a", "b", "moved"}));
  CHECK(deregistrations(cli.proxy) == 1);
  CHECK(cli.service("a").meta.at("sync-source") == "z.hcl");
  CHECK(cli.service("moved").meta.at("sync-source") == "b.hcl");
  // Four registrations, one removal, and a new mark for each of the two services that moved.
  CHECK(cli.proxy.writes() == 7);
}

REAL_CONSUL_TEST(
    "after a crash the leftover goes, but not before every input has loaded, and nothing is rewritten") {
  CliFixture cli;
  cli.dir.write("d/a.hcl", definition("a") + definition("leftover"));
  cli.dir.write("d/b.hcl", definition("b"));
  const Words args{"run", "d", "--owner", "me", "--listen", cli.listen};
  auto sync = cli.start(args);
  REQUIRE(cli.wait_until_ready());
  sync.reset();

  cli.dir.write("d/a.hcl", definition("a") + definition("witness"));
  cli.dir.write("d/b.hcl", "services {");
  cli.proxy.forget_requests();
  sync = cli.start(args);
  REQUIRE(cli.wait_for_services({"a", "b", "leftover", "witness"}));
  // Once this removal has happened, those of the leftovers would have too.
  cli.dir.write("d/a.hcl", definition("a"));
  CHECK(cli.wait_for_services({"a", "b", "leftover"}));
  CHECK(cli.page("/readyz").status == 503);

  cli.dir.write("d/b.hcl", definition("b"));
  CHECK(cli.wait_for_services({"a", "b"}));
  CHECK(cli.proxy.writes() == 3);
  CHECK(cli.wait_until_ready());
}

REAL_CONSUL_TEST("a sidecar stays while it is declared, and goes with its connect block") {
  const CliFixture cli;
  const auto mesh = "connect { sidecar_service { port = " + std::to_string(free_port()) + " } }";
  cli.dir.write("web.hcl", definition("web", mesh) + definition("witness"));
  const auto sync = cli.start({"run", "web.hcl"});
  REQUIRE(cli.wait_for_services({"web", "web-sidecar-proxy", "witness"}));
  cli.dir.write("web.hcl", definition("web", mesh));
  CHECK(cli.wait_for_services({"web", "web-sidecar-proxy"}));
  cli.dir.write("web.hcl", definition("web"));
  CHECK(cli.wait_for_services({"web"}));
  // A line reaches the log a moment after its write has reached the agent.
  CHECK(eventually([&] { return occurrences(sync->err(), "removed") == 2; }));
}

REAL_CONSUL_TEST("an ID in two files fails only the second, and apply then removes nothing") {
  const CliFixture cli;
  cli.dir.write("d/a.hcl", definition("leftover"));
  cli.run_ok({"apply", "d", "--owner", "me"});
  cli.dir.write("d/a.hcl", definition("shared"));
  cli.dir.write("d/b.hcl", definition("shared") + definition("b"));
  cli.dir.write("d/c.hcl", definition("c"));
  const auto applied = cli.run({"apply", "d", "--owner", "me"});
  CHECK(applied.status == 3);
  CHECK(applied.err == containing("used twice"));
  CHECK(cli.service_names() == Names{"leftover", "shared", "c"});
}

REAL_CONSUL_TEST("run reads standard input once") {
  const CliFixture cli;
  auto command = cli.command({"run", "-", "--owner", "me"});
  command.input = definition("web");
  const Process sync{command};
  REQUIRE(cli.wait_for_services({"web"}));
  sync.signal(SIGHUP);
  CHECK(wait_for_log(sync, "SIGHUP"));
  sync.signal(SIGINT);
  CHECK(sync.wait().status == 0);
  CHECK(occurrences(sync.err(), "error") == 0);
}

REAL_CONSUL_TEST("run and exec refuse a mistake before they start anything") {
  const CliFixture cli;
  cli.dir.write("d/web.hcl", definition("web"));
  cli.dir.write("bad.hcl", "services {");
  fs::create_directory(cli.dir / "empty");
  fs::permissions(cli.dir.write("my-app", "#!/no/such/shell\n"), fs::perms::owner_all);
  REQUIRE(mkfifo((cli.dir / "pipe").c_str(), S_IRUSR) == 0);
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
      {{"run", "d/web.hcl", "--listen", cli.consul.address()}, 1, "already in use; give --listen"},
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
      {{"exec", "--name", "web", "--listen", cli.consul.address(), "--", "echo"}, 1, "already in use"},
      {{"exec", "--name", "web", "--", "no-such-program"}, 127, "no-such-program"},
      {{"exec", "--name", "web", "--", "sleep 9"}, 127, "sh -c"},
      {{"exec", "--name", "web", "--", "my-app"}, 127, R"(write "./my-app")"},
      {{"exec", "--name", "web", "--", "./my-app"}, 127, "#! line"},
      {{"exec", "--name", "web", "--", "./bad.hcl"}, 126, "Permission denied"},
  };
  for (const auto& row : rows) {
    const auto done = run(cli.command(row.args));
    CHECK(done.err == containing(row.words));
    CHECK_MESSAGE(done.status == row.status, done.err);
    CHECK(done.out.empty());
  }
  CHECK(cli.service_ids().empty());
}

}  // namespace
}  // namespace consul_sync::testing
