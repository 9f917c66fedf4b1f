#include <future>

#include "consul_sync/connect.h"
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
  CHECK(error_of(frugal->services({})) == containing("limit of 100 bytes"));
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
  dir.write("token", "");
  CHECK_FALSE(must(agent->reload_credentials()));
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

}  // namespace
}  // namespace consul_sync::testing
