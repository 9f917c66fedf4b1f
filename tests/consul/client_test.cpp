#include <filesystem>
#include <future>

#include "consul_sync/connect.h"
#include "model/consul_limits.h"
#include "support/eventually.h"
#include "support/http.h"
#include "support/ports.h"
#include "support/samples.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;
using Kind = Error::Kind;
using Delivery = http::Reply::Delivery;

std::unique_ptr<Agent> client_of(const StubServer& server, AgentConfig config = {}) {
  config.address = server.address();
  return connect(std::move(config));
}

template <class T>
std::optional<Kind> kind_of(const Result<T>& result) {
  return result ? std::optional<Kind>{} : result.error().kind;
}

http::Reply hang(const http::Request& request) {
  http::pause(1h, request.stopping);
  return {};
}

TEST_CASE("an ID is escaped once, as one path segment, behind the prefix") {
  const StubServer server;
  const auto agent = connect({.address = server.url("/consul/"), .consul_namespace = "a&b"});
  must(agent->deregister_service("a//b %2F?#\u00e9", {}));
  must(agent->deregister_check("..", {}));
  must(agent->set_maintenance("web", "x&enable=false", {}));
  const auto requests = server.requests();
  CHECK(requests.at(0).method == "PUT");
  CHECK(requests.at(0).target == "/consul/v1/agent/service/deregister/a%2F%2Fb%20%252F%3F%23%C3%A9?ns=a%26b");
  CHECK(requests.at(1).target == "/consul/v1/agent/check/deregister/%2E%2E?ns=a%26b");
  CHECK(requests.at(2).target ==
        "/consul/v1/agent/service/maintenance/web?enable=true&reason=x%26enable%3Dfalse&ns=a%26b");
  CHECK(server.connections() == 1);
}

TEST_CASE("replies are asked for in gzip, unless that is turned off") {
  const StubServer server{http::Reply{.body = "{}"}};
  must(client_of(server)->services({}));
  must(client_of(server, {.compress = false})->services({}));
  CHECK(server.requests().at(0).headers.at("accept-encoding") == "gzip");
  CHECK_FALSE(server.requests().at(1).headers.contains("accept-encoding"));
}

TEST_CASE("a service is not registered in a namespace that the connection would never list") {
  const StubServer server;
  const auto agent = client_of(server, {.consul_namespace = "ours"});
  CHECK(kind_of(agent->register_service({.name = "web", .consul_namespace = "theirs"})) == Kind::invalid);
  must(agent->register_service({.name = "web", .consul_namespace = "ours"}));
  CHECK(server.writes() == 1);
}

TEST_CASE("no redirect is followed") {
  for (const int status : {301, 302, 303, 307, 308}) {
    const StubServer server{
        {.status = status, .headers = {{"location", "/v1/agent/service/deregister/victim"}}}};
    const auto agent = client_of(server);
    CHECK(kind_of(agent->deregister_service("x/../victim", {})) == Kind::redirected);
    CHECK(kind_of(agent->services({})) == Kind::redirected);
    CHECK(server.requests().size() == 2);
  }
}

TEST_CASE("each status has its meaning, and three of them mean already gone") {
  const struct {
    http::Reply reply;
    std::optional<Kind> of_removal;
  } rows[] = {
      {{200}, {}},
      {{404, "Unknown service ID \"web\""}, {}},
      {{500, "Unknown service \"web\""}, {}},
      {{500, "rpc error"}, Kind::agent_fault},
      {{400}, Kind::rejected},
      {{403}, Kind::denied},
      {{429}, Kind::throttled},
      {{.delivery = Delivery::dropped}, Kind::no_answer},
  };
  for (const auto& row : rows) {
    CAPTURE(row.reply.status);
    const StubServer server{row.reply};
    CHECK(kind_of(client_of(server)->deregister_service("web", {})) == row.of_removal);
  }
}

TEST_CASE("a reply that is not a list is never an empty list") {
  StubServer server;
  const auto agent = client_of(server);
  for (const auto& body :
       std::vector<std::string>{"", "null", "[]", "<html>", R"({"a":{"ID":"a","Service":"a"})",
                                R"({"error":"down"})", R"({"a":{}})", R"({"a":[{"ID":"a"}]})",
                                R"({"a":{"ID":"a","Service":"a","Tags":7}})", std::string(100000, '[')}) {
    CAPTURE(body.substr(0, 50));
    server.reply_with({.body = body});
    CHECK(kind_of(agent->services({})) == Kind::garbled);
    CHECK(kind_of(agent->checks({})) == Kind::garbled);
  }
  server.reply_with(
      {.body = R"({"a":{"ID":"a","Service":"n","Tags":null,"Meta":null,"FromTheFuture":{"x":[1]}}})"});
  CHECK(must(agent->services({})) == std::vector<Service>{{.name = "n", .id = "a"}});
}

TEST_CASE("a reply is bounded in time and in size, and the connection recovers") {
  StubServer server{hang};
  const auto impatient = client_of(server, {.timeout = 200ms});
  CHECK(error_of(impatient->services({})) == containing("did not answer within 200ms"));
  server.reply_with({.body = "{}" + std::string(10000, ' '), .delivery = Delivery::dripped});
  CHECK(error_of(impatient->services({})) == containing("did not answer within 200ms"));

  const auto frugal = client_of(server, {.max_reply_bytes = 100});
  server.reply_with({.body = "{}" + std::string(99, ' ')});
  CHECK(error_of(frugal->services({})) == "the reply is larger than the limit of 100 bytes");
  CHECK(AgentConfig{}.max_reply_bytes == default_max_reply_bytes);
  server.reply_with({.body = "{}" + std::string(98, ' ')});
  CHECK(must(frugal->services({})).empty());
  CHECK(eventually([&] { return impatient->services({}).has_value(); }));
}

TEST_CASE("cancel ends the call in progress, and all later ones") {
  const StubServer server{hang};
  const auto agent = client_of(server, {.timeout = 1h});
  auto call = std::async(std::launch::async, [&] { return kind_of(agent->services({})); });
  REQUIRE(eventually([&] { return server.reads() == 1; }));
  agent->cancel();
  CHECK(call.get() == Kind::cancelled);
  CHECK(kind_of(agent->checks({})) == Kind::cancelled);
}

TEST_CASE("with no agent, the error gives the address tried") {
  const auto address = loopback(free_port());
  const auto result = connect({.address = address})->services({});
  CHECK(kind_of(result) == Kind::unreachable);
  CHECK(error_of(result) == containing("http://" + address));
}

TEST_CASE("the token comes from its file however that was saved, and follows it") {
  const TempDir dir;
  const StubServer server;
  const auto agent = client_of(
      server, {.token = Secret{"weaker"}, .token_file = dir.write("token", "\xEF\xBB\xBF first\r\n")});
  const auto token_sent = [&](const Secret& own = {}) {
    must(agent->deregister_service("web", own));
    return http::value_of(server.requests().back().headers, "x-consul-token");
  };
  CHECK(token_sent() == "first");
  CHECK(token_sent(Secret{"its-own"}) == "its-own");
  CHECK_FALSE(must(agent->reload_credentials()));
  dir.write("token", " \n");
  CHECK(error_of(agent->reload_credentials()) == containing("token\" is empty"));
  CHECK(token_sent() == "first");
  dir.write("token", "second");
  CHECK(must(agent->reload_credentials()));
  CHECK(token_sent() == "second");
}

TEST_CASE("a token that a server repeats stays out of the error") {
  const StubServer server{{403, "no such token: hunter2\x1b[2J"}};
  CHECK(error_of(client_of(server, {.token = Secret{"hunter2"}})->deregister_service("web", {})) ==
        "the agent answered 403: no such token: [redacted]\\x1b[2J");
}

TEST_CASE("a sidecar's token is sent in the body, and stays out of the error") {
  const StubServer server{{400, R"(bad request: {"Token":"hunter2"})"}};
  const Service service{.name = "web", .sidecar = Service{.token = Secret{"hunter2"}}};
  CHECK(error_of(client_of(server)->register_service(service)) == containing(R"({"Token":"[redacted]"})"));
  CHECK(server.requests().at(0).body == containing(R"("SidecarService":{"Token":"hunter2"})"));
}

TEST_CASE("a listed service has nothing that the agent would refuse to register") {
  const StubServer server{http::Reply{.body = R"({
    "a": {"ID": "a", "Service": "a", "Port": 80, "Ports": [{"Name": "http", "Port": 80, "Default": true}],
          "Locality": {"Region": "eu", "Zone": "a"}},
    "b": {"ID": "b", "Service": "b", "Kind": "connect-proxy", "Proxy": {"Upstreams": [
          {"DestinationName": "*"}, {"DestinationName": "db", "LocalBindPort": 1, "DestinationPeer": "p"}]}}})"}};
  const auto listed = must(client_of(server)->services({}));
  CHECK(listed.at(0) ==
        Service{.name = "a", .ports = {{"http", 80, true}}, .locality = Locality{"eu", "a"}, .id = "a"});
  CHECK(listed.at(1).proxy->upstreams ==
        std::vector<Upstream>{{.destination_name = "db", .local_bind_port = 1, .destination_peer = "p"}});
}

TEST_CASE("the connection knows whether it has a token, and whether ACLs shortened the last list") {
  const TempDir dir;
  StubServer server{{200, "{}", {{"x-consul-results-filtered-by-acls", "true"}}}};
  CHECK_FALSE(client_of(server)->has_token());
  const auto agent = client_of(server, {.token_file = dir.write("token", "secret")});
  CHECK(agent->has_token());
  must(agent->services({}));
  CHECK(agent->has_token());
  CHECK(agent->services_were_filtered());
  server.reply_with({.body = "{}"});
  must(agent->services({}));
  CHECK_FALSE(agent->services_were_filtered());
}

TEST_CASE("a further connection opens its socket at its first request, and closes it when destroyed") {
  const auto server =
      must(http::Server::listen("127.0.0.1:0", [](const http::Request&) { return http::Reply{}; }));
  const AgentConfig config{.address = server->address()};
  auto further = connect(config)->another_connection();
  must(further->reload_credentials());
  // The server accepts in order, so it would have counted an earlier connection by the time it answers this.
  must(connect(config)->deregister_service("web", {}));
  CHECK(server->connections() == 1);
  must(further->deregister_service("web", {}));
  CHECK(eventually([&] { return server->open_connections() == 1; }));
  further.reset();
  CHECK(eventually([&] { return server->open_connections() == 0; }));
}

TEST_CASE("a further connection keeps the token when its file is gone for a moment") {
  const TempDir dir;
  const StubServer server;
  const auto agent = client_of(server, {.token_file = dir.write("token", "first")});
  must(agent->deregister_service("web", {}));
  std::filesystem::remove(dir / "token");
  must(agent->another_connection()->deregister_service("web", {}));
  CHECK(http::value_of(server.requests().back().headers, "x-consul-token") == "first");
}

TEST_CASE("only a new connection that is refused names the agent's limit on connections") {
  const auto names_limit = containing("http_max_conns_per_client");
  StubServer server;
  const auto agent = client_of(server);
  must(agent->deregister_service("web", {}));
  server.reply_with({.delivery = Delivery::dropped});
  CHECK(error_of(agent->services({})).ends_with("ended without a whole HTTP reply"));
  CHECK(error_of(agent->services({})) == names_limit);
  server.reply_with(
      {429, "Your IP is issuing too many concurrent connections, please rate limit your calls"});
  CHECK(error_of(agent->services({})) == names_limit);
}

}  // namespace
}  // namespace consul_sync::testing
