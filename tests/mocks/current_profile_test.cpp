// What the fake does as Consul's source says, where no agent that does it can be run.

#include <chrono>
#include <string>

#include <fmt/format.h>

#include "consul_sync/connect.h"
#include "consul_sync/mocks/fake_server.h"
#include "support/eventually.h"
#include "support/http.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using mocks::FakeAgent;
using mocks::Profile;

constexpr auto write_access = mocks::Policy::Access::write;

Service with_sidecar_proxy(const Proxy& proxy = {}) {
  return {.name = "web", .port = 80, .sidecar = Service{.proxy = proxy}};
}

TEST_CASE("current: the default port fills in the port and the tagged addresses") {
  const FakeAgent fake{{.profile = Profile::current}};
  const auto agent = fake.connect();
  must(agent->register_service(
      {.name = "web", .address = "192.0.2.1", .ports = {{"a", 80}, {"b", 81, true}}}));
  CHECK(fake.services().at(0).port == 81);
  CHECK(fake.services().at(0).tagged_addresses.at("lan_ipv4").port == 81);
  CHECK(error_of(agent->register_service(fake.services().at(0))) == containing("400"));
  must(agent->register_service(must(agent->services({})).at(0)));
}

TEST_CASE("current: a transparent proxy gains an upstream from central configuration") {
  FakeAgent fake{{.profile = Profile::current}};
  must(fake.connect()->register_service(with_sidecar_proxy({.mode = ProxyMode::transparent})));
  CHECK(fake.services().at(1).proxy->upstreams.empty());
  fake.set_proxy_defaults(MeshGatewayMode::local);
  fake.set_proxy_defaults(MeshGatewayMode::remote);
  CHECK(fake.services().at(1).proxy->upstreams ==
        std::vector<Upstream>{{.destination_name = "*", .mesh_gateway = MeshGatewayMode::remote}});
}

TEST_CASE("only current Consul remembers a sidecar's parent across a restart, and probes its address") {
  for (const auto profile : {Profile::v1_7, Profile::current}) {
    const bool is_current = profile == Profile::current;
    FakeAgent fake{{.profile = profile}};
    must(fake.connect()->register_service({.name = "web", .address = "::1", .sidecar = Service{.port = 81}}));
    fake.set_probe_result("[::1]:81", Health::passing);
    fake.clock().advance(std::chrono::seconds{10});
    CHECK((fake.checks().at(0).health == Health::passing) == is_current);
    fake.restart(FakeAgent::Data::kept);
    must(fake.connect()->deregister_service("web", {}));
    CHECK(fake.services().empty() == is_current);
  }
}

TEST_CASE("current: a check for an unknown service is not found") {
  const FakeAgent fake{{.profile = Profile::current}};
  CHECK(error_of(fake.connect()->register_check("none", ttl_check("up"), {})) == containing("404"));
}

TEST_CASE("current: a denial names its cause") {
  FakeAgent fake{{.profile = Profile::current, .management_token = Secret{"root"}}};
  const auto denial = [&](const char* token, const Service& service) {
    return error_of(fake.connect(Secret{token})->register_service(service));
  };
  fake.set_token(Secret{"web"}, {.service_prefixes = {{"web", write_access}}});
  fake.set_token(Secret{"mesh"}, {.service_prefixes = {{"web", write_access}}, .mesh = write_access});
  fake.set_token(Secret{"unused"}, {.service_prefixes = {{"web", write_access}}});
  CHECK(denial("web", {.name = "db"}) == containing(R"(lacks permission 'service:write' on "db")"));

  const auto raw_envoy = with_sidecar_proxy({.config = {R"({"envoy_tracing_json": "{}"})"}});
  CHECK(denial("web", raw_envoy) == containing("lacks permission 'mesh:write'"));
  CHECK(denial("mesh", raw_envoy).empty());

  fake.set_servers(FakeAgent::Servers::absent);
  CHECK(denial("web", {.name = "web"}).empty());
  CHECK(denial("unused", {.name = "web"}) == containing("primary-dc-down"));

  fake.block_endpoints({mocks::Operation::register_service});
  CHECK(denial("root", {.name = "web"}) == containing("403: Endpoint is blocked by agent configuration"));
}

TEST_CASE("only current Consul says that ACLs hid services, and only to a token") {
  for (const auto profile : {Profile::v1_7, Profile::current}) {
    FakeAgent fake{{.profile = profile, .management_token = Secret{"root"}}};
    fake.set_token(Secret{"narrow"}, {});
    must(fake.backdoor()->register_service({.name = "web"}));
    const auto server = must(mocks::FakeServer::listen(fake));
    for (const std::string token : {"", "narrow", "root"}) {
      for (const auto& agent : {fake.connect(Secret{token}), connect({server.address(), Secret{token}})}) {
        must(agent->services({}));
        CHECK(agent->has_token() == !token.empty());
        CHECK(agent->services_were_filtered() == (profile == Profile::current && token == "narrow"));
      }
    }
  }
}

TEST_CASE("the server closes an idle connection, and the client opens another") {
  const auto server = must(http::Server::listen(
      "127.0.0.1:0", [](const http::Request&) { return http::Reply{.body = "{}"}; },
      std::chrono::milliseconds{300}));
  const auto agent = connect({.address = server->address()});
  must(agent->services({}));
  REQUIRE(eventually([&] { return server->open_connections() == 0; }));
  must(agent->services({}));
  CHECK(server->connections() == 2);
}

TEST_CASE("current: a transaction cannot rename a stored ID, and only the dump shows consul-version") {
  for (const auto profile : {Profile::v1_7, Profile::current}) {
    const bool is_current = profile == Profile::current;
    const auto server = mocks::FakeServer::listen(FakeAgent{{.profile = profile}}).value();
    const auto send = [&](const char* method, const std::string& target, const std::string& body = "") {
      return send_request(server.address(), {method, target, body});
    };
    const auto operation = [](const std::string& verb, const std::string& name) {
      return fmt::format(
          R"({{"Service":{{"Verb":"{}","Node":"ext","Service":{{"ID":"db1","Service":"{}"}}}}}})", verb,
          name);
    };
    REQUIRE(send("PUT", "/v1/catalog/register",
                 R"({"Node":"ext","Address":"127.0.0.1","Service":{"ID":"DB1","Service":"db"}})")
                .status == 200);

    const auto dump =
        send("GET", "/v1/internal/ui/nodes?filter=not+(Checks.CheckID+==+%22serfHealth%22)").body;
    CHECK((dump.find(R"("Meta":{"consul-version":"1.22.0"})") != std::string::npos) == is_current);
    CHECK(send("GET", "/v1/catalog/nodes").body.find("consul-version") == std::string::npos);

    const auto at_once = '[' + operation("delete", "db") + ',' + operation("set", "orders") + ']';
    CHECK(send("PUT", "/v1/txn", at_once).status == (is_current ? 409 : 200));
    if (!is_current) continue;
    CHECK(send("PUT", "/v1/txn", '[' + operation("delete", "db") + ']').status == 200);
    CHECK(send("PUT", "/v1/txn", '[' + operation("set", "orders") + ']').status == 200);
  }
}

}  // namespace
}  // namespace consul_sync::testing
