#include "config/container/services.h"

#include <string>
#include <variant>

#include <doctest/doctest.h>

#include "config/container/samples.h"

namespace consul_sync::container {
namespace {

using testing::Pairs;
using testing::web_container;

Service only_service(const Container& container, const Settings& settings = {}) {
  const auto made = services_of(container, nullptr, settings);
  REQUIRE_FALSE(made.diagnostics.has_errors());
  REQUIRE(made.workload.services.size() == 1);
  return made.workload.services.front();
}

std::string where(const Container& container, const Settings& settings) {
  const auto service = only_service(container, settings);
  return service.address + " " + std::to_string(service.port);
}

std::string messages_about(const Container& container, const Settings& settings = {}) {
  std::string all;
  const auto made = services_of(container, nullptr, settings);
  for (const auto& diagnostic : made.diagnostics.all()) all += diagnostic.message + diagnostic.hint + '\n';
  return all;
}

bool mentions(const std::string& text, const std::string& part) { return text.find(part) != text.npos; }

TEST_CASE("the hashed ID of a container's service never changes") {
  CHECK(hashed_id_of("me", "web-1", {80}, "web").str() == "_sync-task-4mit6hej7ol5chvljf24if64sq");
  CHECK(hashed_id_of("me", "web-1", {80, Port::Protocol::udp}, "web") !=
        hashed_id_of("me", "web-1", {80}, "web"));
}

TEST_CASE("the narrowest key wins, and then a label wins over a variable") {
  CHECK(only_service(web_container()).name == "web");
  CHECK(only_service(web_container({{"SERVICE_NAME", "label"}}, {{"SERVICE_NAME", "variable"}})).name ==
        "label");
  CHECK(only_service(web_container({{"SERVICE_NAME", "all"}}, {{"SERVICE_80_NAME", "port"}})).name == "port");
  CHECK(only_service(web_container({{"SERVICE_70-90_NAME", "range"}, {"SERVICE_NAME", "all"}})).name ==
        "range");
  CHECK(only_service(web_container({{"SERVICE_80_udp_NAME", "udp"}, {"SERVICE_81_NAME", "other"}})).name ==
        "web");
}

TEST_CASE("each setting chooses its address, with the port that belongs to that address") {
  auto container = web_container({{"ip", "10.1.2.3/16"}});
  container.networks["back"] = {"10.9.0.7"};
  CHECK(where(container, {}) == " 8080");
  CHECK(where(container, {.address = "192.0.2.1"}) == "192.0.2.1 8080");
  CHECK(where(container, {.address = "2001:db8::1"}) == "2001:db8::1 8081");
  CHECK(where(container, {.internal = true}) == "172.17.0.2 80");
  CHECK(where(container, {.internal = true, .prefer_ipv6 = true}) == "fd00::2 80");
  CHECK(where(container, {.networks = {"front", "back", "bridge"}}) == "10.9.0.7 80");
  CHECK(where(container, {.address_label = "ip"}) == "10.1.2.3 8080");
  CHECK(mentions(messages_about(container, {.networks = {"front"}}), "no address on the network front"));
}

TEST_CASE("a service can have several checks, and one can use another port") {
  auto container = web_container({{"SERVICE_80_CHECK_HTTP", "/up"},
                                  {"SERVICE_80_CHECK_TCP", "true"},
                                  {"SERVICE_80_CHECK_2_HTTP", "/admin"},
                                  {"SERVICE_80_CHECK_2_PORT", "9000"},
                                  {"SERVICE_80_CHECK_2_INTERVAL", "3s"},
                                  {"SERVICE_9000_IGNORE", "true"}});
  container.exposed.insert({9000});
  const auto checks = only_service(container, {.internal = true, .prefer_ipv6 = true}).checks;
  REQUIRE(checks.size() == 3);
  CHECK(std::get<HttpProbe>(checks[0].probe).url == "http://[fd00::2]:80/up");
  CHECK(std::get<TcpProbe>(checks[1].probe).target == "[fd00::2]:80");
  CHECK(std::get<HttpProbe>(checks[2].probe).url == "http://[fd00::2]:9000/admin");
  CHECK(checks[1].interval == std::chrono::seconds{10});
  CHECK(checks[2].interval == std::chrono::seconds{3});
}

TEST_CASE("a bad value is an error that names the container and the key, and never shows the value") {
  for (const auto& [key, value] : Pairs{{"SERVICE_CHECK_HTTP", "@hidden.test/"},
                                        {"SERVICE_CHECK_HTTPS", ".hidden.test/"},
                                        {"SERVICE_CHECK_HTTP", "/\r\nHost: hidden"},
                                        {"SERVICE_CHECK_TTL", "hidden"},
                                        {"SERVICE_CHECK_PORT", "hidden:80"},
                                        {"SERVICE_CHECK_SCRIPT", "echo hidden"},
                                        {"SERVICE_CHECK_CMD", "echo hidden"},
                                        {"SERVICE_ENABLE_TAG_OVERRIDE", "hidden"},
                                        {"SERVICE_ID", "hidden//id"}}) {
    const auto container = web_container({}, {{key, value}});
    const auto messages = messages_about(container);
    CAPTURE(messages);
    CHECK(services_of(container, nullptr, {}).workload.services.empty());
    CHECK(mentions(messages, R"(container "web-1")"));
    CHECK(mentions(messages, key));
    CHECK_FALSE(mentions(messages, "hidden"));
  }
}

TEST_CASE("the address label must hold a host and nothing more") {
  for (const auto* value : {"a.test:81", "user@a.test", "a.test?x", "0.0.0.0"}) {
    CHECK(
        mentions(messages_about(web_container({{"ip", value}}), {.address_label = "ip"}), "must be one IP"));
  }
}

TEST_CASE("an allowed script is handed to the agent, with the service's address filled in") {
  const auto container = web_container({{"SERVICE_CHECK_SCRIPT", "nc -z $SERVICE_IP $SERVICE_PORT"}});
  const auto probe = only_service(container, {.allow_scripts = true}).checks.at(0).probe;
  CHECK(std::get<AgentScriptProbe>(probe).args.back() == "nc -z 127.0.0.1 8080");
}

TEST_CASE("a key whose name suggests a secret never becomes meta") {
  Pairs environment{{"SERVICE_REGION", "eu"}, {"SERVICE_KEYSPACE", "users"}, {"OTHER", "x"}};
  for (const std::string name :
       {"PASSWORD", "DB_PASS", "PWD", "80_API_KEY", "APIKEY", "ClientSecret", "TOKEN_2"})
    environment.emplace_back("SERVICE_" + name, "hidden");
  const auto container = web_container({}, environment);
  CHECK(only_service(container).meta == Meta{{"keyspace", "users"}, {"region", "eu"}});
  CHECK(mentions(messages_about(container), "SERVICE_DB_PASS"));
  CHECK_FALSE(mentions(messages_about(container), "hidden"));
}

TEST_CASE("a role's label gives a port and a path, and never a host") {
  const auto roles = only_service(web_container({{"SERVICE_ROLE_PRIMARY", "80/primary"}})).roles;
  REQUIRE(roles.size() == 1);
  CHECK(roles[0].tags == Tags{"primary"});
  CHECK(std::get<HttpProbe>(roles[0].probe).url == "http://127.0.0.1:8080/primary");

  for (const auto* value : {"http://other.test/primary", "/primary"}) {
    CAPTURE(value);
    const auto container = web_container({{"SERVICE_ROLE_PRIMARY", value}});
    CHECK(only_service(container).roles.empty());
    CHECK(mentions(messages_about(container), "declares no role"));
  }
  const auto unknown_port = web_container({{"SERVICE_ROLE_PRIMARY", "8500/v1/kv"}});
  CHECK(services_of(unknown_port, nullptr, {}).diagnostics.has_errors());
}

TEST_CASE("a key that only starts like a role's is meta") {
  const auto container = web_container({{"SERVICE_ROLE_ARN", "arn:aws:iam::1:role/web"}});
  CHECK(only_service(container).meta == Meta{{"role_arn", "arn:aws:iam::1:role/web"}});
  CHECK(messages_about(container).empty());
}

TEST_CASE("tag override follows the word that is given") {
  CHECK(only_service(web_container({{"SERVICE_ENABLE_TAG_OVERRIDE", "True"}})).enable_tag_override);
  CHECK_FALSE(only_service(web_container({{"SERVICE_ENABLE_TAG_OVERRIDE", "false"}})).enable_tag_override);
}

}  // namespace
}  // namespace consul_sync::container
