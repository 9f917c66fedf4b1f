#include <csignal>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "e2e/cli_fixture.h"
#include "support/pages.h"
#include "support/ports.h"

// The pages on `run` and `exec`. Their commands never end, so each is started alone.

namespace consul_sync::testing {
namespace {

using WordSet = std::set<std::string>;

constexpr auto sidecar_page = "docs/sidecar.md";
constexpr auto operating_page = "docs/operating.md";

/// A line that ends in a backslash is joined to the next.
Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream{replaced(text, "\\\n", "")};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The rest of the first line that starts so.
std::string line_after(const std::string& start, const std::string& text) {
  for (const auto& line : lines_of(text)) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  throw std::runtime_error{"no line starts with " + start};
}

std::string page_text(const std::string& page) { return contents_of(SOURCE_DIR "/" + page); }

/// Each piece of the text that stands between these two.
WordSet all_between(const std::string& opening, char closing, const std::string& text) {
  WordSet found;
  for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
    const auto from = at + opening.size();
    at = text.find(closing, from);
    found.insert(text.substr(from, at - from));
  }
  return found;
}

/// A fixture with the files and the programs that the pages name. The commands get its paths and ports.
struct Host : CliFixture {
  using CliFixture::CliFixture;

  std::unique_ptr<Process> launch(std::string line) const {
    std::filesystem::permissions(dir.write("server", "#!/bin/sh\necho \"up $*\"\nexec sleep 600\n"),
                                 std::filesystem::perms::owner_all);
    const std::pair<std::string, std::string> local[] = {{"8080", std::to_string(site.port())},
                                                         {"127.0.0.1:9180", listen},
                                                         {"https://127.0.0.1:8501", consul.config().address},
                                                         {"/usr/bin/consul-sync", "consul-sync"},
                                                         {"/usr/bin/web", "./server"},
                                                         {"/app/server", "./server"},
                                                         {"/etc/consul-sync/", ""},
                                                         {"/config/", ""}};
    for (const auto& [theirs, ours] : local) line = replaced(line, theirs, ours);
    return start_shell("exec " + line);
  }

  /// The service "web", once it is the agent's only one.
  [[nodiscard]] Json await_web(const Process& sync) const {
    REQUIRE_MESSAGE(eventually([&] { return service_names() == Names{"web"} || !sync.running(); }),
                    sync.err());
    REQUIRE_MESSAGE(sync.running(), sync.err());
    return services().front();
  }

  const StubServer site;
};

constexpr auto plain_web = R"(service { name = "web" })";

TEST_CASE("the pages on run and exec have no blocks but those that are tested here") {
  const auto fences = [](const std::string& page) {
    std::string languages;
    for (const auto& line : lines_of(page_text(page))) {
      if (line.starts_with("```") && line.size() > 3) languages += line.substr(3) + ' ';
    }
    return languages;
  };
  CHECK(fences(sidecar_page) == "sh ");
  CHECK(fences(operating_page) == "hcl sh text ini dockerfile sh ");
  CHECK(lines_of(script_in(sidecar_page)).size() == 3);
  CHECK(lines_of(script_in(operating_page)).size() == 2);
}

REAL_CONSUL_TEST("the example of run follows a directory, and its pages hold what the docs list") {
  const Host host;
  host.put("/v1/agent/service/register", {{"Name", "taken"}});
  const Json role{{"tags", {"primary"}}, {"http", "http://127.0.0.1:" + std::to_string(host.site.port())}};
  host.dir.write("services.d/s.json",
                 definitions({{{"name", "a"}, {"check", ttl("passing")}, {"roles", Json::array({role})}},
                              {{"name", "taken"}}}));
  const auto sync = host.launch(lines_of(script_in(sidecar_page)).at(0));
  // One service is in conflict, so that the metric for a failing one is there too.
  REQUIRE(eventually([&] {
    const auto metrics = host.page("/metrics").body;
    return has(metrics, "consul_sync_service_failing{") && has(metrics, R"({state="synced"} 1)");
  }));

  // In the table of metrics, a row starts with the name, and its meaning lists the values of the label.
  const auto metrics = host.page("/metrics").body;
  const auto table = page_text(operating_page);
  WordSet documented;
  for (const auto& heading :
       all_between("\n| `", '`', table.substr(0, table.find("With `--catalog`, these")))) {
    CAPTURE(heading);
    const auto brace = heading.find('{');
    const auto name = heading.substr(0, brace);
    documented.insert(name);
    if (brace == std::string::npos) continue;
    const auto sample = "\nconsul_sync_" + name + '{';
    const auto labels = heading.substr(brace + 1, heading.size() - brace - 2);
    if (name == "service_health") {
      CHECK(labels == "id,service,health");
      CHECK(metrics == containing(sample + R"(id="a",service="a",health="passing"} 1)"));
      continue;
    }
    if (name.starts_with("role_")) {
      CHECK(labels == "id,service,role");
      CHECK(metrics == containing(sample + R"(id="a",service="a",role="primary"})"));
      continue;
    }
    if (name == "service_failing") {
      CHECK(metrics == containing(sample + replaced(labels, ",", R"(="taken",)") + R"(="taken"} 1)"));
      continue;
    }
    const auto cells = line_after("| `" + heading + "` |", table);
    CHECK(all_between("`", '`', cells.substr(0, cells.find('|'))) ==
          all_between(sample + labels + "=\"", '"', metrics));
  }
  CHECK(documented == all_between("# TYPE consul_sync_", ' ', metrics));

  const auto status = Json::parse(host.page("/status").body);
  const auto& service = status["services"][0];
  WordSet keys;
  for (const auto& object : {status, service, service["checks"].at(0), service["roles"].at(0)}) {
    for (const auto& item : object.items()) keys.insert(item.key());
  }
  CHECK(keys == all_between("`", '`', line_after("| `/status` |", page_text(sidecar_page))));
  CHECK(status["owner"] == "edge");
}

REAL_CONSUL_TEST("the example of exec without a file has its path checked") {
  const Host host;
  const auto sync = host.launch(lines_of(script_in(sidecar_page)).at(1));
  CHECK(host.await_web(*sync)["Port"] == host.site.port());
  REQUIRE(eventually([&] { return host.passing("web") == 1; }));
  CHECK(host.site.requests().at(0).target == "/health");
}

REAL_CONSUL_TEST("the example of exec with a job tells the command the port that is registered") {
  const Host host;
  host.dir.write("web.nomad", job_with(""));
  const auto sync = host.launch(lines_of(script_in(sidecar_page)).at(2));
  const auto port = host.await_web(*sync)["Port"].dump();
  CHECK(eventually([&] { return sync->out() == "up --port " + port + "\n"; }));
}

REAL_CONSUL_TEST("the least ACL policy is enough, and the log asks for each rule that is left out of it") {
  Host host{{.acls = true}};
  const auto rules = lines_of(blocks_in(operating_page, "hcl").at(0));
  const auto run_without = [&](const std::string& left_out) {
    std::string policy;
    for (const auto& rule : rules) policy += rule == left_out ? "" : rule + '\n';
    host.env["CONSUL_HTTP_TOKEN"] =
        host.consul.make_token(replaced(policy, "NODE", RealConsul::node)).reveal();
    return host.launch("consul-sync run s.json --resync-interval 1h");
  };
  const auto is_asked_for = [&](const std::string& rule) {
    const auto sync = run_without(rule);
    std::istringstream words{rule.substr(0, rule.find('#'))};
    std::string wanted;
    for (std::string word; words >> word;) wanted += ' ' + word;
    const auto on_our_node = [](const std::string& text) { return replaced(text, "NODE", RealConsul::node); };
    CHECK_MESSAGE(eventually([&] { return has(on_our_node(sync->err()), on_our_node(wanted)); }), rule,
                  sync->err());
  };
  REQUIRE(rules.size() == 4);

  // With no check to name the node, a repair within the hour needs both of the optional rules.
  host.dir.write("s.json", definitions({{{"name", "web"}}}));
  for (const auto& rule : {rules[0], rules[2], rules[3]}) is_asked_for(rule);
  const auto sync = run_without("");
  for (int round = 0; round < 3; ++round) {
    host.put("/v1/agent/service/deregister/" + host.await_web(*sync)["ID"].get<std::string>());
  }
  sync->signal(SIGTERM);
  CHECK_FALSE(has(sync->wait().err, "cannot"));

  const Json sidecar{{"sidecar_service", {{"port", free_port()}}}};
  host.dir.write("s.json",
                 definitions({{{"name", "web"}, {"port", host.site.port()}, {"connect", sidecar}}}));
  is_asked_for(rules[1]);
  const auto meshed = run_without("");
  CHECK(eventually([&] { return host.get("/v1/catalog/service/web-sidecar-proxy").size() == 1; }));
}

REAL_CONSUL_TEST("the example of TLS reaches an agent that demands a certificate") {
  const Host host{{.tls = true}};
  const auto config = host.consul.config();
  host.dir.write("web.hcl", plain_web);
  host.dir.write("ca.pem", contents_of(config.ca_file));
  host.dir.write("cli.pem", contents_of(config.client_cert));
  host.dir.write("cli-key.pem", contents_of(config.client_key));
  // Our agent is a server, and has a server's certificate.
  const auto line = replaced(lines_of(script_in(operating_page)).at(0), "client.dc1", "server.dc1");
  REQUIRE(line == containing("https://127.0.0.1:8501"));
  const auto sync = host.launch(line);
  CHECK(host.await_web(*sync)["ID"] == "web");
  CHECK(host.proxy.requests().empty());
}

REAL_CONSUL_TEST("the packaged unit starts on an empty directory, and its reload is no stop") {
  Host host;
  const auto unit = page_text("packaging/consul-sync.service");
  std::filesystem::create_directory(host.dir / "services.d");
  host.env["CONSUL_SYNC_FLAGS"] = "--listen " + host.listen;
  const auto sync =
      host.launch("env " + line_after("Environment=", unit) + ' ' + line_after("ExecStart=", unit));
  REQUIRE(eventually([&] { return host.proxy.reads() > 0; }));
  host.env["MAINPID"] = std::to_string(sync->pid());
  CHECK(host.shell(replaced(line_after("ExecReload=", unit), "/bin/", "")).status == 0);
  host.dir.write("services.d/web.hcl", plain_web);
  CHECK(host.await_web(*sync)["Meta"]["sync-owner"] == "consul-sync.service");
  CHECK(host.wait_until_ready());
}

REAL_CONSUL_TEST("the unit for exec drains at a stop, and ends in the status that it calls a success") {
  const Host host;
  const auto unit = blocks_in(operating_page, "ini").at(0);
  const auto sync = host.launch(line_after("ExecStart=", unit));
  CHECK(host.await_web(*sync)["Port"] == host.site.port());
  REQUIRE(line_after("KillMode=", unit) == "mixed");  // So the main process alone is signalled.
  sync->signal(SIGTERM);
  CHECK(std::to_string(sync->wait().status) == line_after("SuccessExitStatus=", unit));
  CHECK(host.services().empty());
}

REAL_CONSUL_TEST("the container's entry point starts its command") {
  const Host host;
  const auto image = blocks_in(operating_page, "dockerfile").at(0);
  std::string line;
  for (const auto* instruction : {"ENTRYPOINT ", "CMD "}) {
    for (const auto& word : Json::parse(line_after(instruction, image))) line += word.dump() + ' ';
  }
  const auto sync = host.launch(line);
  CHECK(host.await_web(*sync)["Port"] == host.site.port());
  CHECK(eventually([&] { return sync->out() == "up \n"; }));
}

REAL_CONSUL_TEST("two pods run the sidecar container's command on one file") {
  Host host;
  host.dir.write("web.hcl", plain_web);
  std::vector<std::unique_ptr<Process>> pods;
  for (const auto* address : {"127.0.0.2", "127.0.0.3"}) {
    host.env["POD_NAME"] = std::string{"pod-"} + address;
    host.env["POD_IP"] = address;
    pods.push_back(host.launch(lines_of(script_in(operating_page)).at(1)));
  }
  REQUIRE(eventually([&] { return host.passing("web") == 2; }));
  std::map<std::string, std::string> addresses;
  for (const auto& service : host.services()) addresses[service["Meta"]["sync-owner"]] = service["Address"];
  CHECK(addresses["pod-127.0.0.2"] == "127.0.0.2");
  CHECK(addresses["pod-127.0.0.3"] == "127.0.0.3");
}

}  // namespace
}  // namespace consul_sync::testing
