#include "config/container/services.h"

#include <string>
#include <variant>

#include <doctest/doctest.h>

#include "config/container/reading.h"

namespace consul_sync::container {
namespace {

auto node_at(const std::string& address) {
  return [address] { return address; };
}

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
  Pairs labels{{"SERVICE_REGION", "eu"}, {"SERVICE_KEYSPACE", "users"}, {"OTHER", "x"}};
  for (const std::string name :
       {"PASSWORD", "DB_PASS", "PWD", "80_API_KEY", "APIKEY", "ClientSecret", "TOKEN_2"})
    labels.emplace_back("SERVICE_" + name, "hidden");
  const auto container = web_container(labels);
  CHECK(only_service(container).meta == Meta{{"keyspace", "users"}, {"region", "eu"}});
  CHECK(mentions(messages_about(container), "SERVICE_DB_PASS"));
  CHECK_FALSE(mentions(messages_about(container), "hidden"));
}

TEST_CASE("a variable becomes meta only if the settings allow it, and otherwise hides no label") {
  const auto container =
      web_container({{"SERVICE_ZONE", "label"}},
                    {{"SERVICE_80_ZONE", "variable"}, {"SERVICE_RACK", "4"}, {"SERVICE_TAGS", "a"}});
  CHECK(only_service(container).meta == Meta{{"zone", "label"}});
  CHECK(only_service(container).tags == Tags{"a"});
  CHECK(only_service(container, {.meta_variables = {"SERVICE_RACK"}}).meta ==
        Meta{{"rack", "4"}, {"zone", "label"}});
  CHECK(only_service(container, {.meta_from_all_variables = true}).meta ==
        Meta{{"rack", "4"}, {"zone", "variable"}});
}

TEST_CASE("a value that looks like a credential never becomes meta") {
  const auto becomes_meta = [](const std::string& value) {
    return !only_service(web_container({}, {{"SERVICE_X", value}}), {.meta_from_all_variables = true})
                .meta.empty();
  };
  for (const std::string value :
       {"postgres://shop:hidden@db/shop", "redis://:hidden@cache", "https://hidden@errors.test/1",
        "amqp://a:b/c@mq:5672", "shop:hidden@tcp(db:3306)/shop", "Endpoint=sb://bus/;SharedAccessKey=hidden",
        "host=db password=hidden", "https://a.test/file?sv=1&sig=hidden", R"({"private_key": "hidden"})",
        "-----BEGIN PRIVATE KEY-----", "Bearer hiddenhiddenhidden", "eyJhbGciOiJub25lIn0.e30.",
        "https://hooks.test/T0/aB3dE5gH7jK9mN1pQ2rS4tU6"}) {
    CAPTURE(value);
    CHECK_FALSE(becomes_meta(value));
  }
  for (const std::string value :
       {"eu-1", "/metrics", "a=b c", "https://docs.test:8443/shop?page=2", "http://token-service:80/",
        "team@shop.test", "mailto:team@shop.test", "9fceb02d0ae598e95dc970b74767f19372d61af8",
        "PaymentReconciliationWorker"}) {
    CAPTURE(value);
    CHECK(becomes_meta(value));
  }
}

TEST_CASE("a generated check and a role probe the address that clients get") {
  const auto container =
      web_container({{"SERVICE_CHECK_HTTP", "/up"}, {"SERVICE_ROLE_PRIMARY", "80/primary"}});
  for (const auto& [node, target] :
       Pairs{{"192.0.2.7", "192.0.2.7:8080"}, {"2001:db8::7", "[2001:db8::7]:8081"}}) {
    for (const bool prefer_ipv6 : {false, true}) {
      const auto service =
          only_service(container, {.prefer_ipv6 = prefer_ipv6, .node_address = node_at(node)});
      CHECK(service.address.empty());
      CHECK(target.ends_with(std::to_string(service.port)));
      CHECK(std::get<HttpProbe>(service.checks.at(0).probe).url == "http://" + target + "/up");
      CHECK(std::get<HttpProbe>(service.roles.at(0).probe).url == "http://" + target + "/primary");
    }
  }
}

TEST_CASE("a port on loopback is a service only if clients are on loopback too") {
  auto container = web_container();
  for (const auto* loopback : {"127.0.0.1", "127.0.0.20", "::1"}) {
    container.published[{80}] = {{loopback, 8080}};
    CHECK(only_service(container).address == loopback);
    CHECK(only_service(container, {.address = "127.0.0.1", .node_address = node_at("192.0.2.7")}).port ==
          8080);
    for (const auto& settings :
         {Settings{.address = "192.0.2.7"}, Settings{.node_address = node_at("192.0.2.7")}}) {
      const auto made = services_of(container, nullptr, settings);
      CHECK(made.workload.services.empty());
      CHECK(mentions(made.omissions.at(0).message, loopback));
    }
  }
  container.published[{80}] = {{"127.0.0.1", 8080}, {"192.0.2.8", 9090}};
  CHECK(where(container, {.node_address = node_at("192.0.2.7")}) == "192.0.2.8 9090");
}

TEST_CASE("a port on loopback can be checked, and changes no other port's name") {
  auto container = web_container({{"SERVICE_CHECK_HTTP", "/up"}, {"SERVICE_CHECK_PORT", "9000"}});
  container.published[{9000}] = {{"127.0.0.1", 9001}};
  const auto service = only_service(container, {.address = "192.0.2.7"});
  CHECK(service.name == "web-80");
  CHECK(std::get<HttpProbe>(service.checks.at(0).probe).url == "http://127.0.0.1:9001/up");
}

TEST_CASE("a TCP port of the host that has no check gets one, which starts as passing") {
  auto on_host_network = web_container();
  on_host_network.network_mode = "host";
  for (const auto& container : {web_container(), on_host_network}) {
    const auto service = only_service(container, {.node_address = node_at("192.0.2.7")});
    REQUIRE(service.checks.size() == 1);
    CHECK(std::get<TcpProbe>(service.checks[0].probe).target == "192.0.2.7:" + std::to_string(service.port));
    CHECK(service.checks[0].initial_status == Health::passing);
  }
  auto udp = web_container();
  udp.published = {{{53, Port::Protocol::udp}, {{"", 53}}}};
  CHECK(only_service(udp).checks.empty());
  CHECK(only_service(web_container(), {.internal = true}).checks.empty());
  CHECK(only_service(web_container({{"SERVICE_CHECK_TCP", "false"}})).checks.empty());
  CHECK(only_service(web_container({{"SERVICE_CHECK_TTL", "1m"}})).checks.size() == 1);
}

TEST_CASE("a HEALTHCHECK becomes a TTL check only if a process will renew it") {
  auto container = web_container();
  container.healthcheck = {Health::passing, "healthy"};
  const auto followed = only_service(container, {.follows_healthchecks = true}).checks;
  REQUIRE(followed.size() == 2);
  // The TCP check fails within seconds if the container ends while no process is there to notice.
  CHECK(std::holds_alternative<TcpProbe>(followed[0].probe));
  CHECK(std::holds_alternative<TtlProbe>(followed[1].probe));
  const auto once = only_service(container).checks;
  REQUIRE(once.size() == 1);
  CHECK(std::holds_alternative<TcpProbe>(once[0].probe));

  container.healthcheck = {Health::critical, "unhealthy: disk full"};
  const auto made = services_of(container, nullptr, {});
  CHECK(made.workload.services.empty());
  CHECK(mentions(made.omissions.at(0).message, "disk full"));
}

TEST_CASE("the word false turns a key off") {
  const auto service = only_service(web_container(
      {{"SERVICE_IGNORE", "False"}, {"SERVICE_CHECK_HTTPS", "/"}, {"SERVICE_CHECK_TLS_SKIP_VERIFY", "0"}}));
  CHECK_FALSE(std::get<HttpProbe>(service.checks.at(0).probe).tls.skip_verify);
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
