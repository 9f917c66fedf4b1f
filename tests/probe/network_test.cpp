#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <future>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include "probe/network/grpc_health.h"
#include "probe/network/network_prober.h"
#include "probe/network/proxy_variables.h"
#include "probe/probe_scheduler.h"
#include "support/eventually.h"

namespace consul_sync::probing {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

/// A socket on loopback that listens and never accepts. Port 0 is any free port.
struct QuietListener {
  QuietListener(const char* host, int wanted_port, int backlog) {
    address.sin_port = htons(static_cast<std::uint16_t>(wanted_port));
    inet_pton(AF_INET, host, &address.sin_addr);
    socklen_t size = sizeof address;
    REQUIRE(bind(listening.get(), as_sockaddr(), size) == 0);
    REQUIRE(listen(listening.get(), backlog) == 0);
    getsockname(listening.get(), as_sockaddr(), &size);
  }

  /// Fills a backlog of 0. The kernel then drops further attempts to connect, as if the host were dead.
  void fall_silent() { REQUIRE(connect(filler.get(), as_sockaddr(), sizeof address) == 0); }

  [[nodiscard]] int port() const { return ntohs(address.sin_port); }
  sockaddr* as_sockaddr() { return reinterpret_cast<sockaddr*>(&address); }

  sockaddr_in address{.sin_family = AF_INET};
  Descriptor listening{socket(AF_INET, SOCK_STREAM, 0)};
  Descriptor filler{socket(AF_INET, SOCK_STREAM, 0)};
};

std::unique_ptr<RunningProbe> started_on(Prober& prober, Probe probe, Duration timeout = 60s) {
  return prober.start({{.probe = std::move(probe), .timeout = timeout}}).value();
}

/// Drives the prober as the scheduler does, and so waits only for what the prober and the probe ask for.
ProbeResult result_of(Prober& prober, RunningProbe& probe) {
  const auto limit = TimePoint::clock::now() + 60s;
  while (true) {
    Wakeup any{.deadline = limit};
    any.add(prober.wakeup());
    any.add(probe.wakeup());
    wait_for(any);
    REQUIRE(TimePoint::clock::now() < limit);
    prober.advance();
    if (auto result = probe.poll()) return *result;
  }
}

long entries_of(const char* folder) { return std::distance(std::filesystem::directory_iterator{folder}, {}); }

TEST_CASE("a name's addresses are tried in turn, past those that refuse and those that are silent") {
  QuietListener silent{"127.0.0.2", 0, 0};
  silent.fall_silent();
  const QuietListener alive{"127.0.0.3", silent.port(), 8};
  const std::pair<std::vector<std::string>, std::string> rows[] = {
      {{"127.0.0.4", "127.0.0.5", "127.0.0.3"}, "Success"},
      {{"127.0.0.2", "127.0.0.4", "127.0.0.3"}, "Success"},
      {{"127.0.0.2", "127.0.0.3"}, "Success"},
      {{"::1", "127.0.0.4", "127.0.0.3"}, "Success"},
      {{"127.0.0.4", "127.0.0.5"}, "cannot connect: Connection refused"},
  };
  const auto target = fmt::format("db.test:{}", alive.port());
  for (const auto& row : rows) {
    CAPTURE(row.first.front());
    NetworkProber prober{{}, [addresses = row.first](const std::string&) { return Addresses{addresses}; }};
    CHECK(result_of(prober, *started_on(prober, TcpProbe{target}, 2s)).output ==
          fmt::format("TCP connect {}: {}", target, row.second));
  }
}

TEST_CASE("no answer of DNS is kept, so a probe follows a failover") {
  const QuietListener alive{"127.0.0.3", 0, 8};
  std::vector<Addresses> answers{std::vector{"127.0.0.3"s}, std::vector{"127.0.0.4"s},
                                 fail(Error::Kind::unreachable, "no such name")};
  NetworkProber prober{{}, [answers, next = 0](const std::string&) mutable { return answers.at(next++); }};
  for (const auto* expected : {"Success", "refused", "no such name"})
    CHECK(result_of(prober, *started_on(prober, TcpProbe{fmt::format("db.test:{}", alive.port())}))
              .output.ends_with(expected));
}

TEST_CASE("servers and names that hang take no thread for each probe, delay no other, and end at once") {
  const QuietListener server{"127.0.0.1", 0, 512};
  std::promise<void> release;
  const auto hanging_lookups = std::make_shared<std::atomic<int>>();
  NetworkProber prober{{},
                       [hanging_lookups, released = release.get_future().share()](const std::string& name) {
                         if (name == "hangs.test") {
                           ++*hanging_lookups;
                           released.wait();
                         }
                         return Addresses{std::vector{"127.0.0.1"s}};
                       }};
  const auto passes = [&] {
    const TcpProbe healthy{fmt::format("db.test:{}", server.port())};
    return result_of(prober, *started_on(prober, healthy)).health == Health::passing;
  };
  REQUIRE(passes());
  const auto threads = entries_of("/proc/self/task");
  const auto descriptors = entries_of("/proc/self/fd");

  std::vector<std::unique_ptr<RunningProbe>> hanging;
  for (int i = 0; i < 100; ++i) {
    for (const auto* host : {"127.0.0.1", "hangs.test"})
      hanging.push_back(started_on(prober, HttpProbe{fmt::format("http://{}:{}/", host, server.port())}));
  }
  CHECK(passes());
  CHECK(testing::eventually(
      [&] { return *hanging_lookups == 1 && entries_of("/proc/self/task") <= threads + 1; }));
  CHECK(std::ranges::none_of(hanging, [](const auto& probe) { return probe->poll().has_value(); }));
  CHECK(hanging.front()->describe_timeout(2s).ends_with("/: no answer within 2s"));
  CHECK(hanging.back()->describe_timeout(2s).ends_with("/: no answer from DNS within 2s"));

  hanging.clear();
  CHECK(entries_of("/proc/self/fd") <= descriptors);
  release.set_value();
}

/// Counts the probes that it is asked to start, and starts none.
struct CountingProber final : Prober {
  explicit CountingProber(int& count) : starts(count) {}
  [[nodiscard]] bool handles(const Check& /*check*/) const override { return true; }
  Result<std::unique_ptr<RunningProbe>> start(const ProbeJob& /*job*/) override {
    ++starts;
    return fail(Error::Kind::unreachable, "not started");
  }
  int& starts;
};

TEST_CASE("many new checks are spread over their first interval, and stay spread") {
  int starts = 0;
  Probers probers;
  probers.push_back(std::make_unique<CountingProber>(starts));
  std::vector<ProbeJob> jobs;
  jobs.reserve(1000);
  for (int i = 0; i < 1000; ++i)
    jobs.push_back({{.probe = TcpProbe{"db:1"}, .interval = 2s}, {"db", std::to_string(i)}});
  ProbeScheduler scheduler{std::move(probers),
                           [&](const JobKey& key) { return jobs.at(std::stoi(key.name)); }};
  scheduler.replace({}, jobs);

  TimePoint now;
  for (const int total : {1000, 2000}) {
    for (int step = 0; step < 8; ++step, now += 250ms) {
      const int before = starts;
      while (scheduler.wakeup().deadline <= now) scheduler.advance(now);
      CHECK(starts - before >= 80);
      CHECK(starts - before <= 160);
    }
    CHECK(starts == total);
  }
}

std::string proxy_chosen(const ProxyVariables& variables, const char* url) {
  const auto proxy = variables.proxy_for(HttpUrl::parse(url).value());
  if (!proxy) return proxy.error().message;
  return *proxy
             ? fmt::format("{} {} {} {}", (*proxy)->scheme, (*proxy)->login, (*proxy)->host, (*proxy)->port)
             : "none";
}

TEST_CASE("the URL's scheme chooses the proxy, and an error does not quote the variable") {
  CHECK(proxy_chosen({"me:p%40ss@plain:3128", "HTTPS://secure", ""}, "http://api/") ==
        "http me:p@ss plain 3128");
  CHECK(proxy_chosen({"me:p%40ss@plain:3128", "HTTPS://secure", ""}, "https://api/") == "https  secure 443");
  CHECK(proxy_chosen({"plain:3128", "", ""}, "https://api/") == "none");
  CHECK(proxy_chosen({"socks5://jump", "", ""}, "http://api/") == "socks5h  jump 1080");
  CHECK(proxy_chosen({"socks5://jump:80", "", ""}, "http://api/") == "socks5h  jump 80");
  const auto refusal = proxy_chosen({"ftp://me:secret@plain", "", ""}, "http://api/");
  CHECK(refusal.starts_with("HTTP_PROXY must"));
  CHECK(refusal.find("secret") == std::string::npos);
}

TEST_CASE("loopback and the entries of NO_PROXY are reached directly") {
  const ProxyVariables variables{
      "proxy:1", "",
      "Corp.test, .sub.test,*.star.test,ported.test:81,,10.16.0.0/12,192.0.2.7,[2001:db8::1]:80,fd00::/8"};
  for (const auto* url :
       {"http://localhost/", "http://127.9.9.9/", "http://[::1]/", "http://corp.test/", "http://a.CORP.test/",
        "http://a.sub.test/", "http://a.star.test/", "http://ported.test:81/", "http://10.31.255.1/",
        "http://192.0.2.7:9/", "http://[2001:db8:0::1]/", "http://[fd12::1]/"}) {
    CAPTURE(url);
    CHECK(proxy_chosen(variables, url) == "none");
  }
  for (const auto* url :
       {"http://notcorp.test/", "http://sub.test/", "http://star.test/", "http://ported.test/",
        "http://10.32.0.1/", "http://192.0.2.70/", "http://[2001:db8::1]:81/"}) {
    CAPTURE(url);
    CHECK(proxy_chosen(variables, url) == "http  proxy 1");
  }
  CHECK(proxy_chosen({"proxy:1", "", "*"}, "http://api/") == "none");
}

TEST_CASE("a gRPC health reply may have unknown fields, and must be one whole message") {
  const auto framed = [](const std::string& message) {
    return "\0\0\0\0"s + static_cast<char>(message.size()) + message;
  };
  CHECK(grpc_health::status_in(framed("\x08\x01")) == grpc_health::serving);
  CHECK(grpc_health::status_in(framed("")) == 0);
  CHECK(grpc_health::status_in(framed("\x08\x02\x12\x02\x08\x01\x1d\x08\x01\x08\x01\x20\x01")) == 2);
  for (const auto& bad : {""s, framed("\x08"), framed("\x08\x81"), framed("\x08\x01\x12\x7f"),
                          framed("\x08\x01\x0f"), framed("\x08\x01") + "\x08\x01", "\x01\0\0\0\x02\x08\x01"s})
    CHECK_FALSE(grpc_health::status_in(bad));
}

}  // namespace
}  // namespace consul_sync::probing
