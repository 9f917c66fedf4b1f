// Sends one random sequence of raw calls to the fake and to real Consul, and compares them after each.

#include <cstdlib>
#include <random>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "consul/endpoint.h"
#include "mocks/subject.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

using Json = nlohmann::json;

struct RawCall {
  std::string target;
  std::string body{};
};

class RandomCalls {
 public:
  explicit RandomCalls(unsigned seed) : random_(seed) {}

  bool one_in(unsigned n) { return random_() % n == 0; }

  RawCall next() {
    switch (random_() % 12) {
      case 0:
      case 1:
        return {"service/deregister/" + consul::escape(service_id())};
      case 2:
        return {"check/deregister/" + consul::escape(check_id())};
      case 3:
        return {"check/register",
                check("ID", {{"Name", "alone"}, {"ServiceID", one_in(5) ? "" : service_id()}}).dump()};
      case 4:
      case 5:
        return {"check/update/" + consul::escape(check_id()),
                Json{{"Status", health()}, {"Output", pick({"", "said"})}}.dump()};
      case 6:
        return {"service/maintenance/" + consul::escape(service_id()) +
                pick({"?enable=true", "?enable=true&reason=a+b", "?enable=false", ""})};
      default:
        return {one_in(4) ? "service/register?replace-existing-checks=true" : "service/register",
                service().dump()};
    }
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string service_id() {
    if (one_in(8)) return pick({"x//y", "x/../a", "tab\t", "a-sidecar-proxy"});
    return pick({"a", "b", "c", "d/e ?#%", "日本"});
  }
  std::string check_id() {
    return pick({"c1", "c2", "c3", "c//4", "service:a", "service:b:1", "_service_maintenance:a"});
  }
  std::string health() { return one_in(15) ? "fine" : pick({"passing", "warning", "critical"}); }

  // The intervals are so long that no probe runs, and a sidecar's own probe finds its port closed.
  Json check(const char* id_key, Json json = Json::object()) {
    if (!one_in(3)) json[id_key] = check_id();
    if (one_in(2)) json["Status"] = health();
    if (one_in(4)) json["Notes"] = "note";
    if (one_in(12)) {
      json.update({{"Args", {"true"}}, {"Interval", "2000000h"}});
    } else if (one_in(3)) {
      json["Interval"] = one_in(10) ? "0s" : "2000000h";
      json.update(one_in(2) ? Json{{"TCP", loopback(closed_port_)}}
                            : Json{{"HTTP", "http://" + loopback(closed_port_)}});
    } else {
      json["TTL"] = one_in(20) ? "1d" : "1h";
    }
    return json;
  }

  Json service() {
    Json json{{"ID", service_id()}, {"Name", one_in(25) ? "" : pick({"web", "web", "db", "hidden"})}};
    if (one_in(2)) json["Port"] = 1 + random_() % 3;
    if (one_in(2)) json["Tags"] = {pick({"", "t", "urlprefix-/ a=http://b"}), "t"};
    if (one_in(2)) json["Address"] = pick({"127.0.0.1", "127.0.0.1", "::1", "localhost", "0.0.0.0"});
    if (one_in(3)) json["Meta"][pick({"k", "k", "l", "l", "m", "a.b"})] = "v";
    if (one_in(6)) json["Weights"] = {{"Passing", random_() % 4}};
    if (one_in(8))
      json["TaggedAddresses"][pick({"lan_ipv4", "wan"})] = {{"Address", pick({"127.0.0.2", "name"})}};
    if (one_in(30)) json["SocketPath"] = "";
    if (one_in(3)) json["Check"] = check("CheckID");
    while (one_in(3)) json["Checks"].push_back(check("CheckID"));
    if (one_in(5)) json["Connect"] = {{"Native", one_in(4)}, {"SidecarService", sidecar()}};
    return json;
  }

  Json sidecar() {
    Json json{{"Port", closed_port_}};
    if (one_in(3)) json["Tags"] = {"own"};
    if (one_in(3)) json["Check"] = {{"TTL", "1h"}};
    if (one_in(3)) json["Proxy"]["Upstreams"] = {{{"DestinationName", "db"}, {"LocalBindPort", 1}}};
    return json;
  }

  std::mt19937 random_;
  int closed_port_{free_port()};
};

// Leaves out indexes, and what a real agent works out a moment later for a sidecar's probe and alias.
Json state_of(const Subject& agent, const std::optional<Secret>& token) {
  auto checks = Json::parse(agent.send("GET", "checks", "", token).body);
  for (auto& check : checks) {
    check.erase("CreateIndex");
    check.erase("ModifyIndex");
    if (check["CheckID"].get<std::string>().find("-sidecar-proxy:") != std::string::npos)
      check["Output"] = check["Status"] = "";
  }
  return {{"services", Json::parse(agent.send("GET", "services", "", token).body)}, {"checks", checks}};
}

void compare_random_calls(const ConsulOptions& options, unsigned seed) {
  const mocks::Policy policy{.services = {{"db", Access::read}},
                             .service_prefixes = {{"web", Access::write}}};
  Subject fake{Subject::Kind::fake, options};
  Subject real{Subject::Kind::real, options};
  const auto fake_token = options.acls ? fake.make_token(policy) : Secret{};
  const auto real_token = options.acls ? real.make_token(policy) : Secret{};

  RandomCalls calls{seed};
  std::map<int, int> statuses;
  for (int number = 1; number <= 500; ++number) {
    const auto call = calls.next();
    const bool limited = calls.one_in(2);
    const auto as = [&](const Secret& token) { return limited ? std::optional{token} : std::nullopt; };
    const auto expected = real.send("PUT", call.target, call.body, as(real_token));
    INFO("seed ", seed, ", call ", number, ": ", call.target, " ", call.body, " -> ", expected.body);
    REQUIRE(fake.put(call.target, call.body, as(fake_token)) == expected.status);
    REQUIRE(Json::diff(state_of(fake, as(fake_token)), state_of(real, as(real_token))).dump() == "[]");
    ++statuses[expected.status];
  }
  for (const int status : {200, 301, 400, options.acls ? 403 : 404, 500}) CHECK(statuses[status] > 0);
}

REAL_CONSUL_TEST("random calls get the same statuses and state from the fake and from Consul") {
  const char* const asked = std::getenv("DIFFERENTIAL_SEEDS");
  const auto seeds = asked == nullptr ? 2 : std::stoul(asked);
  for (unsigned seed = 1; seed <= seeds; ++seed) compare_random_calls({.acls = seed % 2 == 0}, seed);
}

}  // namespace
}  // namespace consul_sync::testing
