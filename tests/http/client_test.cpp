#include <future>
#include <thread>

#include <netinet/in.h>
#include <sys/socket.h>

#include "http/http_client.h"
#include "support/eventually.h"
#include "support/samples.h"

namespace consul_sync::http {
namespace {

using namespace std::chrono_literals;
using Kind = Failure::Kind;
using testing::must;
using testing::patience;

const std::string fine = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

/// A listening socket that answers with raw bytes, which need not be HTTP.
struct RawServer {
  RawServer() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(bind(listening.get(), generic, size) == 0);
    REQUIRE(listen(listening.get(), 8) == 0);
    getsockname(listening.get(), generic, &size);
    endpoint.port = ntohs(address.sin_port);
  }

  /// Serves one connection: it sends `start`, and then `repeated` until the client hangs up.
  [[nodiscard]] std::jthread answer(std::string start, std::string repeated = "") const {
    return std::jthread{[this, first = std::move(start), again = std::move(repeated)] {
      const Descriptor client{accept(listening.get(), nullptr, nullptr)};
      std::string request(4096, '\0');
      recv(client.get(), request.data(), request.size(), 0);
      ::send(client.get(), first.data(), first.size(), MSG_NOSIGNAL);
      while (::send(client.get(), again.data(), again.size(), MSG_NOSIGNAL) > 0) continue;
    }};
  }

  Descriptor listening{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  Endpoint endpoint{.host = "127.0.0.1"};
};

std::optional<Kind> failure_of(Client& client, Duration timeout = patience) {
  const auto reply = client.send({.target = "/", .timeout = timeout});
  return reply ? std::optional<Kind>{} : reply.error().kind;
}

TEST_CASE("everything in a reply but its body is bounded, and the next request works") {
  const std::string chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  const std::string long_status = "HTTP/1.1 200 " + std::string(60000, 'x') + "\r\nContent-Length: 0\r\n\r\n";
  const struct {
    const char* name;
    std::string start, repeated;
  } rows[] = {
      {"a long status line", long_status, ""},
      {"the same after an interim reply", "HTTP/1.1 100 Continue\r\n\r\n" + long_status, ""},
      {"endless interim replies", "", "HTTP/1.1 100 Continue\r\n\r\n"},
      {"endless headers", "HTTP/1.1 200 OK\r\n", "A: " + std::string(1000, 'b') + "\r\n"},
      {"an endless header", "HTTP/1.1 200 OK\r\nA: ", std::string(1000, 'b')},
      {"an endless chunk size", chunked + "1\r\na\r\n", std::string(1000, '0')},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    const RawServer server;
    Client client{server.endpoint};
    {
      const auto answering = server.answer(row.start, row.repeated);
      // Current releases of cpp-httplib give up on some of these by themselves.
      const auto failure = failure_of(client);
      CHECK((failure == Kind::oversized_headers || failure == Kind::cut_off));
    }
    const auto answering = server.answer(fine);
    CHECK_FALSE(failure_of(client).has_value());
  }
}

TEST_CASE("long headers are read, and a body may be large and may look like a status line") {
  const RawServer server;
  const std::string sent = "HTTP/" + std::string(100000, 'x');
  std::string reply =
      "HTTP/1.1 201 Made\r\nX-Long: " + std::string(7000, 'v') + "\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (const char byte : sent.substr(0, 1000)) reply += std::string{"1\r\n"} + byte + "\r\n";
  const auto answering = server.answer(reply + "182bd\r\n" + sent.substr(1000) + "\r\n0\r\n\r\n");
  std::string body;
  const auto keep = [&](std::string_view piece) { return !body.append(piece).empty(); };
  const auto head = Client{server.endpoint}.send({.target = "/", .timeout = patience, .on_body = keep});
  REQUIRE(head.has_value());
  CHECK(head->status == 201);
  CHECK(head->headers.at("x-long").size() == 7000);
  CHECK((body == sent));
}

TEST_CASE("the deadline ends a body that never pauses") {
  const RawServer server;
  const auto answering = server.answer("HTTP/1.1 200 OK\r\n\r\n", std::string(65536, 'x'));
  Client client{server.endpoint};
  CHECK(failure_of(client, 100ms) == Kind::late);
}

TEST_CASE("a connection that the server has closed is opened again") {
  const RawServer server;
  Client client{server.endpoint};
  for (int i = 0; i < 3; ++i) {
    const auto answering = server.answer(fine);
    CHECK_FALSE(failure_of(client).has_value());
  }
}

TEST_CASE("the deadline and a cancellation both end a TLS handshake") {
  RawServer silent;
  silent.endpoint.scheme = Endpoint::Scheme::https;
  Client client;
  client.connect_to(silent.endpoint, must(TlsContext::make({}, "localhost", false)));
  CHECK(failure_of(client, 50ms) == Kind::late);
  const Descriptor first{accept(silent.listening.get(), nullptr, nullptr)};

  auto waiting = std::async(std::launch::async, [&] { return failure_of(client, 1h); });
  const Descriptor second{accept(silent.listening.get(), nullptr, nullptr)};
  client.cancel();
  CHECK(waiting.get() == Kind::cancelled);
  CHECK(failure_of(client) == Kind::cancelled);
}

}  // namespace
}  // namespace consul_sync::http
