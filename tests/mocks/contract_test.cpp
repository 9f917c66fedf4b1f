// What a registrar can rely on from Consul 1.7. Each contract must hold on the fake and on the real agent.

#include <future>

#include <fmt/format.h>

#include "mocks/subject.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

constexpr auto catalog_node = "/v1/catalog/node/test-node";
constexpr auto node_health = "/v1/health/node/test-node";

std::string status_of_check(const Subject& agent, const std::string& id) {
  return agent.at("checks", "/" + id + "/Status");
}

CONTRACT(statuses, "each request gets its status") {
  REQUIRE(agent.add(R"({"Name":"web","Check":{"TTL":"1h"}})") == 200);
  const struct {
    const char *method, *target, *body;
    int status;
  } rows[] = {
      {"GET", "service/web", "", 200},
      {"GET", "service/none", "", 404},
      {"GET", "/v2/nothing", "", 404},
      {"PUT", "services", "", 405},
      {"GET", "service/register", "", 405},
      {"GET", "services?ns=default", "", 400},
      {"GET", "services?partition=default", "", 200},
      {"GET", "services?filter=Nothing%3D%3D1", "", 500},
      {"GET", "service/web?hash=x&wait=soon", "", 400},
      {"GET", "/v1/health/node/test-node?index=x", "", 400},
      {"GET", "/v1/catalog/node/", "", 400},
      {"GET", "health/service/id/none", "", 404},
      {"GET", "health/service/id/web", "", 503},
      {"PUT", "check/warn/service:web", "", 200},
      {"GET", "health/service/id/web", "", 429},
      {"PUT", "check/update/service:web", R"({"Status":"passing"})", 200},
      {"GET", "health/service/id/web", "", 200},
      {"PUT", "check/update/service:web", R"({"Status":"fine"})", 400},
      {"PUT", "check/update/none", R"({"Status":"passing"})", 500},
      {"PUT", "check/register", R"({"TTL":"1h"})", 400},
      {"PUT", "check/register", R"({"Name":"c","CheckID":"c","TTL":"1h"})", 400},
      {"PUT", "check/register", R"({"Name":"c","TTL":"1h","ServiceID":"none"})", 500},
      {"PUT", "check/deregister/none", "", 200},
      {"PUT", "service/deregister/none", "", 200},
      {"PUT", "service/deregister/", "", 500},
      {"PUT", "service/maintenance/none?enable=true", "", 404},
      {"PUT", "service/maintenance/web", "", 400},
      {"PUT", "service/deregister/a//b", "", 301},
      {"PUT", "service/deregister/a%2F%2Fb", "", 301},
      {"PUT", "service/deregister/x%2F..%2Fweb", "", 301},
      {"PUT", "check/deregister/%2E", "", 301},
      {"PUT", "service/deregister/a%252F%252Fb", "", 200},
      {"PUT", "service/deregister/a%2F", "", 200},
      {"PUT", "service/deregister/a%0Ab", "", 400},
      {"PUT", "service/deregister/a%C2%A0b", "", 400},
      {"GET", "service/web", "", 200},
  };
  for (const auto& row : rows) {
    INFO(std::string{row.method}, " ", std::string{row.target});
    CHECK(agent.send(row.method, row.target, row.body).status == row.status);
  }
  CHECK(agent.send("PUT", "service/deregister/x%2F..%2Fweb").headers.at("location") ==
        "/v1/agent/service/deregister/web");
}

CONTRACT(bodies, "a registration is taken or refused by its body") {
  std::string many_pairs = R"("k":"")";
  for (int i = 1; i < 64; ++i) many_pairs += fmt::format(R"(,"k{}":"")", i);
  const std::pair<std::string, int> rows[] = {
      {R"("port":-1,"enable_tag_override":true,"Tags":null,"Check":{})", 200},
      {R"("Meta":{)" + many_pairs + "}", 200},
      {R"("Meta":{"one_more":"",)" + many_pairs + "}", 400},
      {R"("Meta":{"k":")" + std::string(512, 'x') + R"("})", 200},
      {R"("Meta":{"k":")" + std::string(513, 'x') + R"("})", 400},
      {R"("Meta":{")" + std::string(129, 'x') + R"(":""})", 400},
      {R"("Meta":{"a.b":""})", 400},
      {R"("Meta":{"consul-x":""})", 400},
      {R"("Port":"80")", 400},
      {R"("Port":1.5)", 400},
      {R"("Address":"::")", 400},
      {R"("Weights":{})", 400},
      {R"("Weights":{"Passing":65536})", 400},
      {R"("Kind":"connect-proxy","Port":1)", 400},
      {R"("SocketPath":"")", 400},
      {R"("Namespace":null)", 400},
      {R"("Proxy":{"Upstreams":[{"DestinationPeer":""}]})", 400},
      {R"("Checks":[{}])", 400},
      {R"("Check":{"ID":"c","TTL":"1h"})", 400},
      {R"("Check":{"TTL":"1d"})", 400},
      {R"("Check":{"TTL":"1h","TLSServerName":""})", 400},
      {R"("Check":{"TTL":"1h","Status":"fine"})", 400},
      {R"("Check":{"TCP":"unused"})", 400},
      {R"("Check":{"TCP":"unused","Interval":"1h","TTL":"1h"})", 400},
      {R"("Check":{"Args":["true"],"Interval":"1h"})", 500},
      {R"("TaggedAddresses":{"lan_ipv4":{"Address":"::1"}})", 500},
      {R"("Connect":{"SidecarService":{"ID":"x"}})", 400},
      {R"("Connect":{"SidecarService":{"Meta":{"a.b":""}}})", 500},
      {R"("unfinished)", 400},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(agent.add(R"({"Name":"web",)" + row.first + "}") == row.second);
    CHECK(agent.keys("services") == (row.second == 200 ? "web" : ""));
    agent.put("service/deregister/web");
  }
  CHECK(agent.add(R"({"ID":"nameless"})") == 400);
}

CONTRACT(read_back, "a service comes back with the agent's defaults") {
  agent.add("{\"Name\":\"web\",\"Tags\":[\"b\",\"\",\"b\",\"\xff\"],\"Weights\":{\"Passing\":5}}");
  CHECK(agent.at("services", "/web") ==
        R"({"Address":"","EnableTagOverride":false,"ID":"web","Meta":{},"Port":0,"Service":"web",)"
        "\"Tags\":[\"b\",\"\",\"b\",\"\uFFFD\"],"
        R"("Weights":{"Passing":5,"Warning":0}})");
  CHECK(agent.at(catalog_node, "/Services/web/Meta") == "null");
  CHECK(agent.at("/v1/catalog/node/other", "") == "null");
  CHECK(agent.at("/v1/health/node/other", "") == "[]");
  CHECK(agent.at("self", "/Config/NodeName") == R"("test-node")");

  agent.add(
      R"({"Name":"v6","Address":"::1","Port":1,"Meta":{"a-b":"c"},"Checks":[{"TTL":"1h"},{"TTL":"1h"}]})");
  CHECK(agent.keys("services", "/v6/TaggedAddresses") == "lan_ipv6 wan_ipv6");
  CHECK(agent.keys("checks") == "service:v6:1 service:v6:2");
  CHECK(agent.at("checks", "/service:v6:1/Name") == R"("Service 'v6' check")");

  CHECK(agent.keys("services?filter=Meta%5B%22a-b%22%5D+==+%22c%22") == "v6");
  CHECK(agent.keys("services?filter=%22b%22+in+Tags+and+Port+==+0") == "web");
  CHECK(agent.keys("services?filter=ID+matches+%22%5Ev%22") == "v6");
  CHECK(agent.keys("checks?filter=ServiceID+!=+%22v6%22").empty());

  const auto packed =
      send_request(agent.address(), {"GET", "/v1/agent/services", "", {{"accept-encoding", "br, gzip"}}});
  CHECK(packed.headers.at("content-encoding") == "gzip");
}

CONTRACT(reregistering, "registering again keeps a check's status, and other checks unless told to replace") {
  agent.add(R"({"Name":"web","Tags":["old"],"Check":{"CheckID":"a","TTL":"1h","Status":"passing"}})");
  agent.put("service/maintenance/web?enable=true&reason=why");
  agent.add(
      R"({"Name":"web","Checks":[{"CheckID":"a","TTL":"2h","Status":"critical"},{"CheckID":"b","TTL":"1h"}]})");
  CHECK(agent.at("services", "/web/Tags") == "[]");
  CHECK(status_of_check(agent, "a") == R"("passing")");
  CHECK(status_of_check(agent, "b") == R"("critical")");
  CHECK(agent.at("checks", "/_service_maintenance:web/Notes") == R"("why")");

  CHECK(agent.add(R"({"Name":"web","Port":2,"Check":{"CheckID":"s","Args":["true"],"Interval":"1h"}})") ==
        500);
  CHECK(agent.at("services", "/web/Port") == "2");
  CHECK(agent.keys("checks") == "_service_maintenance:web a b");

  agent.put("service/register?replace-existing-checks",
            R"({"Name":"web","Check":{"CheckID":"b","TTL":"1h"}})");
  CHECK(agent.keys("checks") == "b");
  agent.add(R"({"Name":"thief","Check":{"CheckID":"b","TTL":"1h"}})");
  CHECK(agent.at("checks", "/b/ServiceID") == R"("thief")");
}

CONTRACT(timers, "a TTL lapses, and a probe outlives a change of its check's type") {
  agent.add(R"({"Name":"brief","Check":{"CheckID":"ttl","TTL":"50ms","Status":"passing"}})");
  CHECK(eventually([&] { return agent.at("checks", "/ttl/Output") == R"("TTL expired")"; }));
  CHECK(status_of_check(agent, "ttl") == R"("critical")");

  const StubServer target;
  agent.note_probe_result(target.address(), Health::passing);
  agent.add(R"({"Name":"web","Check":{"CheckID":"c","Interval":"1s","TCP":")" + target.address() + R"("}})");
  agent.add(R"({"Name":"web","Check":{"CheckID":"c","TTL":"1h"}})");
  CHECK(agent.put("check/fail/c") == 200);
  CHECK(eventually([&] { return status_of_check(agent, "c") == R"("passing")"; }));
  CHECK(agent.at("checks", "/c/Type") == R"("ttl")");
}

CONTRACT(sidecars, "a sidecar is a second service, which inherits from its parent and leaves with it") {
  agent.add(fmt::format(R"({{"Name":"web","Meta":{{"a":"b"}},"Check":{{"TTL":"1h"}},)"
                        R"("Connect":{{"SidecarService":{{"Port":{}}}}}}})",
                        free_port()));
  CHECK(agent.at("services", "/web-sidecar-proxy/Meta") == R"({"a":"b"})");
  CHECK(agent.at("services", "/web/Connect") == "absent");
  CHECK(agent.keys("checks") == "service:web service:web-sidecar-proxy:1 service:web-sidecar-proxy:2");
  agent.put("check/pass/service:web");
  CHECK(eventually([&] { return status_of_check(agent, "service:web-sidecar-proxy:2") == R"("passing")"; }));

  agent.add(R"({"Name":"db","Connect":{"SidecarService":{"Check":{"TTL":"1h"}}}})");
  CHECK(agent.at("services", "/db-sidecar-proxy/Port") == "21000");
  agent.add(R"({"Name":"db"})");
  agent.put("service/deregister/web");
  CHECK(agent.keys("services") == "db db-sidecar-proxy");
}

CONTRACT(case_twins, "the catalog ignores the case of IDs, and the agent does not") {
  agent.add(R"({"Name":"web","ID":"OLD"})");
  agent.add(R"({"Name":"web","ID":"old"})");
  CHECK(agent.keys("services") == "OLD old");
  CHECK(agent.keys(catalog_node, "/Services") == "old");
  agent.put("service/deregister/OLD");
  CHECK(agent.keys("services") == "old");
}

CONTRACT(blocking, "a blocking query ends when its part changes") {
  agent.add(R"({"Name":"web","Check":{"TTL":"1h"}})");
  const auto after_change = [&](const std::string& target, const std::string& parameter, const char* header,
                                const std::string& change, const std::string& body) {
    const auto before = agent.send("GET", target).headers.at(header);
    const auto query = fmt::format("{}?{}={}&wait=", target, parameter, before);
    CHECK(agent.send("GET", query + "10ms").status == 200);
    auto pending = std::async(std::launch::async, [&] { return agent.send("GET", query + "10m"); });
    agent.put(change, body);
    auto reply = pending.get();
    CHECK(reply.headers[header] != before);
    return reply.status;
  };
  CHECK(after_change(node_health, "index", "x-consul-index", "check/pass/service:web", "") == 200);
  CHECK(after_change(catalog_node, "index", "x-consul-index", "service/register", R"({"Name":"db"})") == 200);
  CHECK(after_change("service/web", "hash", "x-consul-contenthash", "service/deregister/web", "") == 404);
}

CONTRACT(acls, "ACLs filter lists in silence, and refuse writes", .acls = true) {
  const auto token = agent.make_token({.services = {{"web", Access::write}, {"db", Access::read}}});
  agent.add(R"({"Name":"db","Check":{"TTL":"1h"}})");
  agent.add(R"({"Name":"hidden","Check":{"TTL":"1h"}})");
  CHECK(agent.add(R"({"Name":"web"})", token) == 200);
  CHECK(agent.keys("services", "", token) == "db web");
  CHECK(agent.keys("checks", "", token) == "service:db");
  CHECK(agent.at("services", "", Secret{}) == "{}");
  CHECK(agent.at(catalog_node, "", token) == "null");
  CHECK(agent.send("GET", "self", "", token).status == 403);
  CHECK(agent.send("GET", "services", "", Secret{"unknown"}).body == "ACL not found");

  CHECK(agent.add(R"({"Name":"web","ID":"db"})", token) == 403);
  CHECK(agent.add(R"({"Name":"web","Connect":{"SidecarService":{"Check":{"TTL":"1h"}}}})", token) == 403);
  CHECK(agent.put("service/deregister/db", "", token) == 403);
  CHECK(agent.send("PUT", "service/deregister/none").body.starts_with("Unknown service"));
  CHECK(agent.send("PUT", "check/deregister/none").body.starts_with("Unknown check"));

  agent.delete_token(token);
  CHECK(agent.put("service/deregister/web") == 200);
  CHECK(agent.keys("services") == "db hidden");
}

CONTRACT(sidecar_tokens, "a sidecar is authorised with its own token", .acls = true) {
  const auto parent = agent.make_token({.services = {{"web", Access::write}}});
  const auto both = agent.make_token({.service_prefixes = {{"web", Access::write}}});
  const auto body = [](const Secret& token) {
    return R"({"Name":"web","Connect":{"SidecarService":{"Check":{"TTL":"1h"},"Token":")" + token.reveal() +
           R"("}}})";
  };
  CHECK(agent.add(body(parent), both) == 403);
  CHECK(agent.add(body(both), parent) == 200);
  CHECK(eventually([&] { return agent.keys(catalog_node, "/Services") == "web web-sidecar-proxy"; }));
}

CONTRACT(deleted_tokens,
         "a service whose token was deleted stays in the catalog, unless it is registered again",
         .acls = true) {
  const auto token = agent.make_token({.service_prefixes = {{"", Access::write}}});
  agent.add(R"({"Name":"left"})", token);
  agent.add(R"({"Name":"renewed"})", token);
  REQUIRE(eventually([&] { return agent.keys(catalog_node, "/Services") == "left renewed"; }));
  agent.delete_token(token);
  agent.put("service/deregister/left");
  agent.add(R"({"Name":"renewed"})");
  agent.put("service/deregister/renewed");
  CHECK(eventually([&] { return agent.keys(catalog_node, "/Services") == "left"; }));
}

CONTRACT(refused_scripts, "a refused script check leaves a known service's new fields stored") {
  const auto* body = R"({"Name":"web","Port":2,"Check":{"Args":["true"],"Interval":"1h"}})";
  CHECK(agent.add(body) == 500);
  CHECK(agent.keys("services").empty());
  agent.add(R"({"Name":"web","Port":1})");
  CHECK(agent.add(body) == 500);
  CHECK(agent.at("services", "/web/Port") == "2");
  CHECK(agent.keys("checks").empty());
}

CONTRACT(replays, "a change of central configuration brings back a gateway's inline check",
         .hcl = central_service_config) {
  CHECK(agent.add(R"({"Name":"gw","Kind":"mesh-gateway","Port":1,"Check":{"CheckID":"c","TTL":"1h"}})") ==
        200);
  agent.put("check/deregister/c");
  agent.write_proxy_defaults();
  CHECK(eventually([&] { return agent.keys("checks") == "c"; }));
  CHECK(agent.at("services", "/gw/Proxy/MeshGateway/Mode") == R"("local")");
}

CONTRACT(proxies_need_servers, "with central configuration and no servers, only a sidecar's parent is stored",
         .no_servers = true, .hcl = central_service_config) {
  CHECK(agent.add(R"({"Name":"web","Connect":{"SidecarService":{"Check":{"TTL":"1h"}}}})") == 500);
  CHECK(agent.keys("services") == "web");
}

CONTRACT(no_servers, "without servers a registration succeeds, and the catalog fails", .no_servers = true) {
  CHECK(agent.add(R"({"Name":"web"})") == 200);
  CHECK(agent.keys("services") == "web");
  CHECK(agent.send("GET", catalog_node).status == 500);
}

CONTRACT(restarts, "a restart keeps reported health and maintenance, and unties a sidecar",
         .data_dir = true) {
  agent.add(R"({"Name":"web","Connect":{"SidecarService":{"Check":{"TTL":"1h"}}},"Checks":[)"
            R"({"CheckID":"reported","TTL":"1h"},{"CheckID":"declared","TTL":"1h","Status":"passing"}]})");
  agent.put("check/pass/reported");
  agent.put("service/maintenance/web?enable=true");
  agent.restart(mocks::FakeAgent::Data::kept);
  CHECK(status_of_check(agent, "reported") == R"("passing")");
  CHECK(status_of_check(agent, "declared") == R"("critical")");
  CHECK(status_of_check(agent, "_service_maintenance:web") == R"("critical")");
  agent.put("service/deregister/web");
  CHECK(agent.keys("services") == "web-sidecar-proxy");
  agent.restart(mocks::FakeAgent::Data::wiped);
  CHECK(agent.keys("services").empty());
}

}  // namespace
}  // namespace consul_sync::testing
