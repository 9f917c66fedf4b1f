#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "compat/recorded.h"

namespace consul_sync::testing {
namespace {

/// Whether today's output has all that the release's had. Objects may have gained keys, and text that is
/// meant for people may be worded differently. `key` is the name under which the two values stand.
bool covers(const Json& today, const Json& released, const std::string& key = "") {
  if (key == "message" || key == "error" || key == "origin") return today.type() == released.type();
  if (!released.is_structured() || today.type() != released.type()) return today == released;
  if (released.is_object()) {
    for (const auto& member : released.items()) {
      if (!today.contains(member.key()) || !covers(today[member.key()], member.value(), member.key()))
        return false;
    }
    return true;
  }
  const bool may_grow = key == "facts" || key == "changes" || key == "lines";
  return (may_grow || today.size() == released.size()) &&
         std::all_of(released.begin(), released.end(), [&](const Json& wanted) {
           return std::any_of(today.begin(), today.end(),
                              [&](const Json& item) { return covers(item, wanted); });
         });
}

Json lines_of_output(const std::string& text) {
  auto lines = Json::array();
  for (std::size_t from = 0, to = 0; (to = text.find('\n', from)) != std::string::npos; from = to + 1)
    lines.push_back(text.substr(from, to - from));
  return lines;
}

REAL_CONSUL_TEST("the commands that were recorded from 0.1.0 give the same exit statuses and output") {
  const CliFixture cli;
  copy_recorded_inputs(cli);
  const auto steps = recorded("session.json");
  REQUIRE_FALSE(steps.empty());
  for (const auto& step : steps) {
    const auto finished = cli.run(step["arguments"].get<Words>());
    INFO(step["arguments"], "\nprinted ", finished.out, finished.err, "and 0.1.0 printed ", step["output"]);
    CHECK(finished.status == step["status"].get<int>());
    CHECK((step["output"].is_object() ? covers(Json::parse(finished.out), step["output"])
                                      : covers(lines_of_output(finished.out), step["output"], "lines")));
  }
}

TEST_CASE("each command takes every flag that it took in 0.1.0") {
  const Words output{"--json", "--log-format=json", "--log-level=debug"};
  const Words node{"--address=192.0.2.7", "--node-config=client.hcl", "--attr=a=b"};
  const Words input{"--var=a=b",     "--var-file=vars.hcl",  "--allow-undeclared-vars",
                    "--hash-ids",    "--port=http=80",       "--group=web",
                    "--alloc-id=id", "--alloc-index=1",      "--alloc-address=192.0.2.8",
                    "--canary",      "--ignore-constraints", "--owner=me"};
  const Words agent{"--http-addr=127.0.0.1:1", "--token-file=token",     "--ca-file=ca.pem",
                    "--ca-path=certs",         "--client-cert=cert.pem", "--client-key=key.pem",
                    "--tls-server-name=name",  "--namespace=team",       "--partition=east"};
  const Words writing{"--allow-empty", "--adopt", "--adopt-from=you"};
  const Words daemon{
      "--lease=15s",          "--shutdown-delay=0", "--listen=127.0.0.1:9180", "--enable-script-checks",
      "--resync-interval=1m", "--no-watch"};
  const Words one_service{"--name=web",     "--tag=a",        "--meta=k=v",
                          "--check-http=/", "--check-ttl=1m", "--check-interval=1s",
                          "--no-check"};
  const std::vector<Words> commands[] = {
      {{"render", "--allow-empty"}, input, node},
      {{"plan", "--detailed-exitcode", "--no-prune", "--force"}, input, node, agent, writing},
      {{"apply", "--wait=1s", "--no-prune", "--force"}, input, node, agent, writing},
      {{"run", "--sidecar"}, input, node, agent, writing, daemon},
      {{"exec", "--kill-timeout=1s"}, input, node, agent, writing, daemon, one_service},
      {{"status", "--wait=1s", "--allow-empty"}, input, node, agent},
      {{"maint", "--reason=why", "--owner=me"}, agent},
      {{"purge", "--yes", "--id=a", "--id-prefix=b"}, input, node, agent},
      {Words{"node"}, node},
  };

  // Parsing stops at the first mistake, so a last --help is obeyed only if every flag before it was accepted.
  const CliRunner cli;
  REQUIRE(cli.run({"node", "--no-such-flag", "--help"}).status == 3);
  for (const auto& groups : commands) {
    Words arguments;
    for (const auto& group : groups) arguments.insert(arguments.end(), group.begin(), group.end());
    arguments.insert(arguments.end(), output.begin(), output.end());
    arguments.emplace_back("--help");
    CHECK(cli.run_ok(arguments).out == containing("consul-sync " + arguments.front()));
  }
  for (const std::string word : {"--version", "-version", "version"})
    CHECK(cli.run_ok({word}).out.starts_with("consul-sync "));
  for (const std::string word : {"--help", "-help", "-h", "help"})
    CHECK(cli.run_ok({word}).out == containing("Usage"));
}

REAL_CONSUL_TEST("--listen serves the routes, JSON keys and metrics of 0.1.0") {
  const CliFixture cli;
  cli.put("/v1/agent/service/register", {{"Name", "taken"}});
  cli.dir.write("d/good.hcl", definition("web") + definition("taken"));
  cli.dir.write("d/bad.hcl", "services {");
  const auto daemon =
      cli.start({"run", "d", "--owner", "me", "--listen", cli.listen, "--log-format", "json"});
  REQUIRE(eventually([&] {
    const auto page = cli.page("/metrics").body;
    return has(page, R"({state="synced"} 1)") && has(page, R"({state="failing"} 1)") &&
           has(page, R"({health="passing"} 1)");
  }));
  CHECK(cli.page("/healthz").status == 200);
  CHECK(cli.page("/readyz").status == 503);

  const auto status = Json::parse(cli.page("/status").body);
  INFO(status);
  CHECK(covers(status, Json::parse(R"({
    "owner": "me", "ready": false, "agent_error": null,
    "services": [
      {"id": "taken", "name": "taken", "state": "failing", "leaving": false, "error": "", "health": "critical"},
      {"id": "web", "name": "web", "state": "synced", "leaving": false, "error": null, "health": "passing",
       "checks": [{"id": "service:web", "health": "passing"}]}]})")));
  CHECK(status.at("reason").is_string());
  CHECK(status.at("watching").is_boolean());
  CHECK(status.at("input_errors").at("d/bad.hcl").is_string());
  CHECK(status.at("services").at(1).at("workload").is_string());
  CHECK(status.at("services").at(1).at("checks").at(0).at("name").is_string());

  const auto metrics = cli.page("/metrics").body;
  const auto check_metric = [&](const std::string& name, const std::string& type,
                                const std::string& label = "", const Words& values = {}) {
    CHECK(metrics == containing("# TYPE consul_sync_" + name + " " + type + "\n"));
    if (values.empty()) CHECK(metrics == containing("\nconsul_sync_" + name + " "));
    for (const auto& value : values)
      CHECK(metrics == containing(fmt::format("\nconsul_sync_{}{{{}=\"{}\"}} ", name, label, value)));
  };
  for (const std::string name : {"ready", "agent_up", "watching", "input_errors"})
    check_metric(name, "gauge");
  check_metric("services", "gauge", "state", {"pending", "synced", "failing"});
  check_metric("services_health", "gauge", "health", {"passing", "warning", "critical"});
  check_metric("service_failing", "gauge", R"(id="taken",service)", {"taken"});
  check_metric(
      "events_total", "counter", "kind",
      {"registered", "updated", "repaired", "removed", "evicted", "failed", "contested", "health_changed",
       "restart_requested", "agent_failed", "agent_recovered", "watch_failed", "watch_recovered"});

  REQUIRE(wait_for_log(*daemon, "}\n"));
  const auto record = Json::parse(lines_of_output(daemon->err()).at(0).get<std::string>());
  for (const auto* key : {"time", "level", "message"}) CHECK(record.at(key).is_string());
}

}  // namespace
}  // namespace consul_sync::testing
