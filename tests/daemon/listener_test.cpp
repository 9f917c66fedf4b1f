#include "daemon/listener.h"

#include <cstdint>
#include <list>
#include <thread>

#include <doctest/doctest.h>
#include <netinet/in.h>
#include <nlohmann/json.hpp>
#include <sys/socket.h>

#include "base/posix.h"
#include "support/eventually.h"
#include "support/http.h"
#include "support/ports.h"

namespace consul_sync::daemon {
namespace {

Report ready_report() {
  return {
      .owner = "me",
      .inputs = {.all_loaded = true},
      .services = {{.id = "web-1", .name = "web", .state = SyncState::synced, .health = Health::critical}}};
}

TEST_CASE("a standby is ready although a service is pending, and the writer is not") {
  auto report = ready_report();
  report.services[0].state = SyncState::pending;
  report.election = WriterStatus{.writer = "another process"};
  CHECK(why_not_ready(report).value_or("").empty());
  report.election->is_this_process = true;
  CHECK(why_not_ready(report).value_or("") == "service \"web\" is pending");
}

TEST_CASE("ready means that everything declared is synced") {
  const struct {
    std::function<void(Report&)> change;
    std::string reason;
  } rows[] = {
      {[](Report&) {}, ""},
      {[](Report& r) { r.inputs.errors["a.hcl"] = "bad edit"; }, ""},
      {[](Report& r) { r.services.push_back({.leaving = true}); }, ""},
      {[](Report& r) { r.ready_needs_health = true; }, "service \"web\" is critical"},
      {[](Report& r) { r.services[0].state = SyncState::pending; }, "service \"web\" is pending"},
      {[](Report& r) { r.services[0].error = {.message = "no"}; }, "service \"web\" is failing: no"},
      {[](Report& r) { r.agent_error = {.message = "refused"}; }, "refused"},
      {[](Report& r) { r.inputs.all_loaded = false; }, "not every input has loaded"},
      {[](Report& r) { r.inputs = {.errors = {{"a.hcl", "bad"}}}; },
       "not every input has loaded; /status has the error of \"a.hcl\""},
      {[](Report& r) { r.draining = true; }, "shutting down"},
  };
  for (const auto& row : rows) {
    auto report = ready_report();
    row.change(report);
    CHECK(why_not_ready(report).value_or("") == row.reason);
  }
}

TEST_CASE("any name or output stays text in the status and in a metric's label") {
  auto report = ready_report();
  report.services[0].name = "a\"} 1\nb\\\xff";
  report.services[0].state = SyncState::failing;
  report.services[0].checks = {{.id = "c", .output = "\"refused\"\n\xff"}};

  const auto service = nlohmann::json::parse(status_json(report))["services"][0];
  CHECK(service["name"] == "a\"} 1\nb\\\ufffd");
  CHECK(service["checks"][0]["output"] == "\"refused\"\n\ufffd");
  CHECK(metrics_text(report).find(
            R"(consul_sync_service_failing{id="web-1",service="a\"} 1\\nb\\\\xff"} 1)") != std::string::npos);
}

TEST_CASE("the listener serves its four pages, and only to be read") {
  auto listener = Listener::bind({"127.0.0.1", 0});
  REQUIRE(listener);
  listener->serve([] {
    auto report = ready_report();
    report.draining = true;
    report.events.counts[Event::Kind::repaired] = 3;
    return report;
  });
  const struct {
    std::string method, target;
    int status;
    std::string text;
  } rows[] = {
      {"GET", "/healthz", 200, "ok"},
      {"GET", "/readyz?verbose", 503, "not ready: shutting down"},
      {"GET", "/status", 200, R"("owner":"me")"},
      {"GET", "/metrics", 200, "consul_sync_events_total{kind=\"repaired\"} 3\n"},
      {"GET", "/metrics", 200, "consul_sync_events_total{kind=\"failed\"} 0\n"},
      {"GET", "/metrics", 200, "consul_sync_services{state=\"synced\"} 1\n"},
      {"GET", "/", 404, "/readyz"},
      {"DELETE", "/status", 405, "read-only"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.target);
    const auto reply = testing::send_request(testing::loopback(listener->address().port),
                                             {.method = row.method, .target = row.target});
    CHECK(reply.status == row.status);
    CHECK(reply.body.find(row.text) != std::string::npos);
  }

  const auto second = Listener::bind(listener->address());
  REQUIRE_FALSE(second);
  CHECK(second.error().message.ends_with("Address already in use"));
}

TEST_CASE("the listener ignores a short range, and survives a long one") {
  auto listener = Listener::bind({"127.0.0.1", 0});
  REQUIRE(listener);
  listener->serve(ready_report);
  const auto get_range = [&](const std::string& range) {
    return testing::send_request(testing::loopback(listener->address().port),
                                 {.target = "/healthz", .headers = {{"range", "bytes=" + range}}});
  };
  CHECK(get_range(std::string(8000, '0') + "-").status != 200);
  CHECK(get_range("0-0").body == "ok\n");
}

/// Sends a request that never ends, a byte at a time, until the listener hangs up.
class Dripper {
 public:
  explicit Dripper(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }

  [[nodiscard]] bool is_cut_off() const { return send(socket_.get(), "G", 1, MSG_NOSIGNAL) < 0; }

 private:
  Descriptor socket_;
};

TEST_CASE("a client that drips its request holds neither a thread nor the exit for ever") {
  std::optional listener{Listener::bind({"127.0.0.1", 0}).value()};
  listener->serve(ready_report);
  const int port = listener->address().port;
  const Dripper dripper{port};
  // Connections are accepted in order, so once this is answered a thread is reading the drip.
  REQUIRE(testing::send_request(testing::loopback(port), {.target = "/healthz"}).status == 200);

  std::jthread stopper;
  SUBCASE("while the listener runs") {}
  SUBCASE("while it stops") {
    stopper = std::jthread{[&] { listener.reset(); }};
  }
  CHECK(testing::eventually([&] { return dripper.is_cut_off(); }));
}

TEST_CASE("seven slow clients keep no other client waiting") {
  auto listener = Listener::bind({"127.0.0.1", 0}).value();
  listener.serve(ready_report);
  const int port = listener.address().port;
  std::list<Dripper> drippers;
  for (int count = 0; count < 7; ++count) drippers.emplace_back(port);
  CHECK(testing::send_request(testing::loopback(port), {.target = "/healthz"}).status == 200);
  // The first byte that is sent to a closed connection is still accepted.
  for (int byte = 0; byte < 2; ++byte) CHECK_FALSE(drippers.front().is_cut_off());
}

TEST_CASE("a request that is far too long is refused") {
  auto listener = Listener::bind({"127.0.0.1", 0}).value();
  listener.serve(ready_report);
  testing::http::Request request{.target = "/healthz"};
  for (int count = 0; count < 10; ++count)
    request.headers["x-" + std::to_string(count)] = std::string(4000, 'x');
  CHECK(testing::send_request(testing::loopback(listener.address().port), request).status != 200);
}

TEST_CASE("a listener can be stopped as soon as it is started") {
  const ListenAddress address{"127.0.0.1", testing::free_port()};
  for (int round = 0; round < 20; ++round) {
    auto listener = Listener::bind(address);
    REQUIRE(listener);
    listener->serve(ready_report);
  }
}

TEST_CASE("an address to listen on") {
  CHECK(ListenAddress::parse("localhost:9") == ListenAddress{"localhost", 9});
  CHECK(ListenAddress::parse("[::1]:0") == ListenAddress{"::1", 0});
  CHECK(ListenAddress::parse(":65535") == ListenAddress{"0.0.0.0", 65535});
  for (const char* bad : {"", "9100", "host:", "host:65536", "host:-1", "host:9x", "::1:9", "http://host:9"})
    CHECK_MESSAGE(!ListenAddress::parse(bad), bad);
}

}  // namespace
}  // namespace consul_sync::daemon
