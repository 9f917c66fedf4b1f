#include <csignal>

#include <doctest/doctest.h>

#include "support/http.h"
#include "support/ports.h"
#include "support/process.h"
#include "support/real_consul.h"

namespace consul_sync::testing {

TEST_CASE("a child gets its environment, folder and input, and its ending is reported") {
  const TempDir dir;
  dir.write("file", "here");
  const auto done = run({{"sh", "-c", "cat - file; echo $X >&2; exit 4"}, {{"X", "x"}}, dir.path(), "in "});
  CHECK(done.status == 4);
  CHECK(done.out == "in here");
  CHECK(done.err == "x\n");

  const Process sleeper{{.args = {"sleep", "600"}}};
  CHECK(sleeper.running());
  sleeper.signal(SIGKILL);
  CHECK(sleeper.wait().status == 128 + SIGKILL);
}

TEST_CASE("the proxy counts what it forwards, and stops while a request hangs") {
  StubServer upstream{{.status = 418, .body = "tea"}};
  std::jthread caller;
  const RecordingProxy proxy{upstream.address()};
  CHECK(send_request(proxy.address(), {"PUT", "/a%2F//b?c", "body"}).body == "tea");
  CHECK(send_request(proxy.address(), {"GET", "/"}).status == 418);
  CHECK(upstream.requests().at(0).target == "/a%2F//b?c");
  CHECK(upstream.requests().at(0).body == "body");

  upstream.handle_with([](const http::Request& request) {
    http::pause(Duration::max(), request.stopping);
    return http::Reply{};
  });
  caller = std::jthread{[address = proxy.address()] { send_request(address, {"GET", "/?wait=1h"}); }};
  CHECK(eventually([&] { return upstream.requests().size() == 3; }));
  CHECK(proxy.reads() == 1);
  CHECK(proxy.writes() == 1);
}

REAL_CONSUL_TEST("the private agent takes tokens and TLS, and restarts with or without its data") {
  RealConsul consul{{.acls = true, .tls = true, .data_dir = true}};
  const auto token = consul.make_token(R"(service "web" { policy = "write" })");
  CHECK(consul.put("/v1/agent/service/register", R"({"Name":"web"})", token).status == 200);
  CHECK(consul.put("/v1/agent/service/register", R"({"Name":"db"})", token).status == 403);
  consul.delete_token(token);
  CHECK(consul.get("/v1/agent/services", token).status == 403);

  consul.restart(RealConsul::Data::kept);
  CHECK(connect(consul.config())->services({}).value().size() == 1);
  consul.restart(RealConsul::Data::wiped);
  CHECK(connect(consul.config())->services({}).value().empty());
}

REAL_CONSUL_TEST("the private agent serves a unix socket, and runs without servers") {
  const RealConsul consul{{.unix_socket = true, .no_servers = true}};
  CHECK(connect(consul.config())->node_name() == NodeName{RealConsul::node});
  CHECK(consul.get("/v1/catalog/nodes").status == 500);
}

}  // namespace consul_sync::testing
