// Each case puts services on a real agent with the requests that release 0.1.0 sent, and then runs today's
// program on the same inputs.

#include <algorithm>
#include <iterator>
#include <mutex>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "consul/endpoint.h"
#include "upgrade/recorded.h"

namespace consul_sync::testing {
namespace {

// The ports that the recorded checks probe.
constexpr int service_port = 9871;
constexpr int sidecar_port = 9872;

struct Upgrade {
  std::string recording;
  Words commands;     ///< Each of today's commands is given the recorded flags and inputs.
  Names may_write{};  ///< The services that may be registered once more, in place.
};

// A write records, in marks that 0.1.0 lacked, what a daemon has added to a service: its lease or its
// scripts. It also lengthens the TTL of a script check, to cover the script's timeout.
const Upgrade upgrades[] = {
    {"definitions", {"apply", "run"}},
    {"definitions with hashed IDs", {"run", "apply"}},
    {"definitions with a lease", {"run"}, {"unchecked", "web", "worker"}},
    {"sidecars", {"apply", "run"}},
    {"sidecars with a lease", {"run"}, {"api", "billing"}},
    {"tag override", {"apply", "run"}},
    {"tag override with a lease", {"run"}, {"db"}},
    {"script run by the agent", {"apply", "run"}},
    {"script run by the agent, with a lease", {"run"}, {"backup", "no-script"}},
    {"script run by the daemon", {"run"}, {"backup"}},
    {"job", {"apply", "run"}},
    {"job as a canary", {"run", "apply"}},
    {"job with a script", {"apply", "run"}, {"reports"}},
    {"exec of a job", {"exec"}, {"front", "shop-admin"}},
    {"exec of a job with a script", {"exec"}, {"reports"}},
    {"exec of flags", {"exec"}, {"app"}},
};

/// What an upgrade must not change. Without `probes`, it leaves out the status of the checks that the agent
/// runs, which may not have had their first result yet.
Json visible_state(const CliFixture& cli, bool probes) {
  Json state;
  for (const auto& service : cli.services()) {
    state["services"][service["ID"].get<std::string>()] = {service["Service"], service["Address"],
                                                           service["Port"], service["Tags"],
                                                           service["Meta"]["sync-owner"]};
  }
  for (const auto& check : cli.checks()) {
    const auto id = check["CheckID"].get<std::string>();
    const bool is_maintenance = id.starts_with("_service_maintenance:");
    auto& entry = state["checks"][id] = {{"service", check["ServiceID"]}};
    if (probes || is_maintenance || check["Type"] == "ttl") entry["status"] = check["Status"];
    if (is_maintenance) entry["reason"] = check["Notes"];
  }
  return state;
}

void replay(const CliFixture& cli, const Json& writes) {
  for (const auto& write : writes) {
    auto body = write["body"];
    // This is the agent's state once another tool has used the override.
    if (body.contains("EnableTagOverride")) body["Tags"] = {"set-by-another-tool"};
    cli.put(write["target"], body);
  }
}

/// Renews the leases, and sets the other TTL checks to warning, a status that no new check starts with.
void report_health(const CliFixture& cli) {
  for (const auto& check : cli.checks()) {
    if (check["Type"] != "ttl") continue;
    cli.put(fmt::format("/v1/agent/check/{}/{}", check["Name"] == "consul-sync lease" ? "pass" : "warn",
                        consul::escape(check["CheckID"].get<std::string>())));
  }
}

/// Whether each check that the agent runs has its result. A sidecar's alias check mirrors its parent.
bool probes_have_settled(const CliFixture& cli) {
  const auto checks = cli.checks();
  return std::all_of(checks.begin(), checks.end(), [&](const Json& check) {
    if (check["Type"] != "alias") return check["Status"] != "critical" || check["Type"] == "maintenance";
    const auto parent = replaced(check["ServiceID"], "-sidecar-proxy", "");
    const auto health = cli.get("/v1/agent/health/service/id/" + parent)["AggregatedStatus"];
    return check["Status"] == replaced(health, "maintenance", "critical");
  });
}

bool is_synced(const CliFixture& cli) {
  const auto reply = cli.page("/status");
  if (reply.status != 200) return false;
  const auto services = Json::parse(reply.body)["services"];
  return !services.empty() && std::all_of(services.begin(), services.end(),
                                          [](const Json& service) { return service["state"] == "synced"; });
}

/// Runs `apply` to its end, or a daemon until it has synced and then listed the agent twice more.
void run_until_settled(const CliFixture& cli, const RecordingProxy& proxy, Words arguments) {
  if (arguments.front() == "apply") {
    cli.run_ok(arguments);
    return;
  }
  arguments.insert(arguments.begin() + 1, {"--listen", cli.listen, "--resync-interval", "100ms"});
  const auto daemon = cli.start(arguments);
  REQUIRE_MESSAGE(eventually([&] { return !daemon->running() || is_synced(cli); }), daemon->err());
  REQUIRE_MESSAGE(daemon->running(), daemon->err());
  const auto lists = [&] {
    return std::ranges::count(proxy.requests(), "/v1/agent/services", &http::Request::path);
  };
  REQUIRE(eventually([&, before = lists()] { return lists() >= before + 2; }));
}

/// The service's name for each registration, and the path of any other write but a TTL update.
Names writes_seen_by(const RecordingProxy& proxy) {
  Names writes;
  for (const auto& request : proxy.requests()) {
    if (request.method == "GET" || request.path.starts_with("/v1/agent/check/update/")) continue;
    const bool registers = request.path == "/v1/agent/service/register";
    writes.insert(registers ? Json::parse(request.body)["Name"].get<std::string>() : request.path);
  }
  return writes;
}

void check_upgrade(CliFixture& cli, const Json& recording, const std::string& command,
                   const Names& may_write) {
  replay(cli, recording["writes"]);
  // Only a write can reset a probe, so the other cases need not wait up to 10 s for a sidecar's first one.
  const bool probes = !may_write.empty();
  REQUIRE(eventually([&] {
    report_health(cli);
    return !probes || probes_have_settled(cli);
  }));
  const auto before = visible_state(cli, probes);

  std::mutex mutex;
  std::vector<Json> states;
  {
    // The proxy is this block's own, so that no request outlives what its handler refers to.
    RecordingProxy proxy{cli.consul.address()};
    proxy.handle_with([&](const http::Request& request) {
      auto reply = proxy.forward(request);
      const std::scoped_lock lock{mutex};
      if (request.method != "GET") states.push_back(visible_state(cli, probes));
      return reply;
    });
    cli.env["CONSUL_HTTP_ADDR"] = proxy.address();
    auto arguments = recording["arguments"].get<Words>();
    arguments.front() = command;
    run_until_settled(cli, proxy, arguments);

    const auto writes = writes_seen_by(proxy);
    CHECK_MESSAGE(std::ranges::includes(may_write, writes), "the writes were ", Json(writes));
  }
  states.push_back(visible_state(cli, probes));
  for (const auto& state : states) CHECK(Json::diff(before, state) == Json::array());
}

REAL_CONSUL_TEST("services that 0.1.0 registered keep their IDs, health and maintenance mode") {
  reserve_port(service_port);
  reserve_port(sidecar_port);
  const StubServer service{http::Reply{}, service_port};
  const StubServer sidecar{http::Reply{}, sidecar_port};
  CliFixture cli{{.hcl = fmt::format("enable_script_checks = true\n"
                                     "ports {{ sidecar_min_port = {0}, sidecar_max_port = {0} }}",
                                     sidecar_port)}};
  copy_recorded_inputs(cli);
  const auto recordings = recorded("stored.json");
  REQUIRE(recordings.size() == std::size(upgrades));

  for (const auto& upgrade : upgrades) {
    for (const auto& command : upgrade.commands) {
      INFO(upgrade.recording, ", under ", command);
      cli.clear_agent();
      check_upgrade(cli, recordings.at(upgrade.recording), command, upgrade.may_write);
    }
  }
}

REAL_CONSUL_TEST("a definition file's default owner is the one that 0.1.0 gave it") {
  const CliFixture cli;
  copy_recorded_inputs(cli);
  cli.run_ok({"apply", "override.json"});
  CHECK(cli.service("db").meta["sync-owner"] == "file:" + cli.dir / "override.json");
}

}  // namespace
}  // namespace consul_sync::testing
