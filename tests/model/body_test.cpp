#include "model/body.h"

#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a body leaves out whatever is unset, and never holds a token") {
  CHECK(must(register_body({.name = "web", .token = Secret{"hidden"}})) == R"({"Name":"web"})");
  CHECK(must(register_body({.name = "web", .weights = {5, 0}, .sidecar = Service{.id = "x"}})) ==
        R"({"Connect":{"SidecarService":{}},"Name":"web","Weights":{"Passing":5,"Warning":0}})");
}

TEST_CASE("each kind of check has Consul's fields") {
  const ProbeTls tls{"h", true};
  const struct {
    Probe probe;
    Duration interval;
    std::string fields;
  } rows[] = {
      {HttpProbe{"http://h/", "POST", {{"A", {"1", "2"}}}, "b", true, tls}, 1s,
       R"("Body":"b","DisableRedirects":true,"HTTP":"http://h/","Header":{"A":["1","2"]},"Interval":"1s","Method":"POST","TLSServerName":"h","TLSSkipVerify":true)"},
      {TcpProbe{"h:1", true}, 1s, R"("Interval":"1s","TCP":"h:1","TCPUseTLS":true)"},
      {UdpProbe{"h:1"}, 1s, R"("Interval":"1s","UDP":"h:1")"},
      {GrpcProbe{"h:1/s", true}, 1s, R"("GRPC":"h:1/s","GRPCUseTLS":true,"Interval":"1s")"},
      {H2PingProbe{"h:1", false}, 1s, R"("H2PING":"h:1","H2PingUseTLS":false,"Interval":"1s")"},
      {TtlProbe{90s}, 0s, R"("TTL":"1m30s")"},
      {AgentScriptProbe{{"ls"}, "c", "sh"}, 1s,
       R"("Args":["ls"],"DockerContainerID":"c","Interval":"1s","Shell":"sh")"},
      {LocalScriptProbe{{"ls"}}, 10s, R"("TTL":"41s")"},
      {AliasProbe{"db", "n"}, 0s, R"("AliasNode":"n","AliasService":"db")"},
      {OsServiceProbe{"w32time"}, 1s, R"("Interval":"1s","OSService":"w32time")"},
  };
  for (const auto& row : rows) {
    CHECK(must(register_body({.checks = {{.probe = row.probe, .interval = row.interval}}})) ==
          R"({"Checks":[{)" + row.fields + "}]}");
  }
}

TEST_CASE("a check's ID has one key inside a service and another alone") {
  const Check check{.probe = TtlProbe{1s}, .id = "c"};
  CHECK(must(register_body({.checks = {check}})) == R"({"Checks":[{"CheckID":"c","TTL":"1s"}]})");
  CHECK(must(register_body("web", check)) == R"({"ID":"c","ServiceID":"web","TTL":"1s"})");
}

TEST_CASE("a proxy's own configuration passes through as JSON") {
  Proxy proxy{.upstreams = {{.destination_name = "q", .destination_type = Upstream::Type::prepared_query}},
              .mesh_gateway = MeshGatewayMode::local,
              .config = {R"({ "b": 0, "a": [""] })"}};
  CHECK(must(register_body({.proxy = proxy})) ==
        R"({"Proxy":{"Config":{"a":[""],"b":0},"MeshGateway":{"Mode":"local"},)"
        R"("Upstreams":[{"DestinationName":"q","DestinationType":"prepared_query"}]}})");
  proxy.config = {"{"};
  CHECK(error_of(register_body({.proxy = proxy})) == containing("not JSON"));
  proxy.config = {R"({"a": 1e999})"};
  CHECK(error_of(register_body({.proxy = proxy})) == containing("too large"));
}

TEST_CASE("a sidecar's token is only in the body that is sent") {
  const Service service{.sidecar = Service{.token = Secret{"its-own"}}, .token = Secret{"parent"}};
  CHECK(must(register_body(service)) == R"({"Connect":{"SidecarService":{}}})");
  CHECK(must(register_body_with_sidecar_token(service)) ==
        R"({"Connect":{"SidecarService":{"Token":"its-own"}}})");
}

TEST_CASE("the default namespace and partition are left out, on a sidecar too") {
  Service service{.consul_namespace = "default", .partition = "default"};
  service.sidecar = service;
  CHECK(must(register_body(service)) == R"({"Connect":{"SidecarService":{}}})");
  CHECK(must(register_body({.consul_namespace = "a", .partition = "b"})) ==
        R"({"Namespace":"a","Partition":"b"})");
}

TEST_CASE("a script check's TTL covers its interval and its timeout") {
  const auto ttl = [](Duration interval, Duration timeout) {
    return ttl_of({.probe = LocalScriptProbe{{"ls"}}, .interval = interval, .timeout = timeout}).value();
  };
  CHECK(ttl(10s, 0s) == 41s);
  CHECK(ttl(10s, 26s) == 41s);
  CHECK(ttl(1s, 60s) == 66s);
  CHECK(ttl(Duration::max(), Duration::max()) == Duration::max());
}

}  // namespace
}  // namespace consul_sync::testing
