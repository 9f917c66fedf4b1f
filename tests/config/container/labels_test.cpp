#include <string>
#include <variant>

#include <doctest/doctest.h>

#include "config/container/reading.h"

namespace consul_sync::container {
namespace {

TEST_CASE("SERVICE_PORT chooses the one port that takes the container's name") {
  auto container = web_container({{"SERVICE_PORT", "3000"}, {"SERVICE_NAME", "shop"}});
  CHECK(where(container, {.internal = true}) == "172.17.0.2 3000");
  CHECK(services_of(container, nullptr, {}).workload.services.empty());
  CHECK(mentions(messages_about(container), "port 3000/tcp is not published"));

  container.labels.push_back({"SERVICE_80_NAME", "admin"});
  CHECK(names_in(services_of(container, nullptr, {.internal = true}).workload) == Names{"admin", "shop"});
  CHECK(
      services_of(web_container({{"SERVICE_PORT", "other.test:80"}}), nullptr, {}).diagnostics.has_errors());
}

TEST_CASE("SERVICE_PORT=0 gives a service with no port, whose checks must name one") {
  auto container = web_container({{"SERVICE_PORT", "0"}});
  CHECK(where(container, {}) == " 0");
  CHECK(only_service(container).checks.empty());
  container.labels.push_back({"SERVICE_CHECK_HTTP", "/up"});
  CHECK(mentions(messages_about(container), "needs SERVICE_CHECK_PORT"));
  container.labels.push_back({"SERVICE_CHECK_PORT", "80"});
  CHECK(std::get<HttpProbe>(only_service(container).checks.at(0).probe).url == "http://127.0.0.1:8080/up");
}

TEST_CASE("SERVICE_NETWORK gives the container's address on one of its own networks") {
  auto container = web_container({{"SERVICE_NETWORK", "back"}});
  CHECK(mentions(messages_about(container), "no address on the network back"));
  container.networks["back"] = {"10.9.0.7"};
  CHECK(where(container, {}) == "10.9.0.7 80");
  CHECK(where(container, {.networks = {"bridge"}}) == "10.9.0.7 80");
}

TEST_CASE("variables named SERVICE_PORT and SERVICE_NETWORK belong to the application") {
  const auto container = web_container({}, {{"SERVICE_PORT", "3000"}, {"SERVICE_NETWORK", "mainnet"}});
  CHECK(where(container, {}) == " 8080");
  CHECK(messages_about(container).empty());
}

TEST_CASE("SERVICE_WEIGHT is a number that Consul takes") {
  CHECK(only_service(web_container({{"SERVICE_WEIGHT", "20"}})).weights.passing == 20);
  for (const auto* value : {"0", "65536", "heavy"})
    CHECK(mentions(messages_about(web_container({{"SERVICE_WEIGHT", value}})), "from 1 to 65535"));
}

TEST_CASE("a header goes to the HTTP check of its own group, and cannot add another") {
  const auto checks = only_service(web_container({{"SERVICE_CHECK_HTTP", "/"},
                                                  {"SERVICE_CHECK_HEADER_HOST", "shop.test"},
                                                  {"SERVICE_CHECK_HEADER_X_FORWARDED_PROTO", "https"},
                                                  {"SERVICE_CHECK_2_HTTP", "/"}}))
                          .checks;
  const auto& probe = std::get<HttpProbe>(checks.at(0).probe);
  CHECK(probe.url == "http://127.0.0.1:8080/");
  CHECK(probe.headers == decltype(probe.headers){{"Host", {"shop.test"}}, {"X-Forwarded-Proto", {"https"}}});
  CHECK(std::get<HttpProbe>(checks.at(1).probe).headers.empty());
  const auto split = web_container({{"SERVICE_CHECK_HTTP", "/"}, {"SERVICE_CHECK_HEADER_A", "b\r\nC: d"}});
  CHECK(services_of(split, nullptr, {}).workload.services.empty());
}

TEST_CASE("labels with a given prefix become tags, whole") {
  const auto container = web_container({{"traefik.rule", "Host(`a`,`b`)"},
                                        {"traefik.enable", "true"},
                                        {"other", "x"},
                                        {"SERVICE_TAGS", "v1"}});
  CHECK(only_service(container, {.tag_label_prefixes = {"traefik."}}).tags ==
        Tags{"v1", "traefik.enable=true", "traefik.rule=Host(`a`,`b`)"});
}

TEST_CASE("a near miss of a check's key is an error, in a label or a variable") {
  for (const std::string key :
       {"CHECK_HTPP", "CHEK_HTTP", "CHECKS_HTTP", "CHECKHTTP", "HTTP_CHECK", "CHECK-HTTP", "80_CHECK_2_HTP",
        "CHECK_HTTP_PATH", "CHECK_URL", "HEALTHCHECK_HTTP", "CHECK_INTERVALL"}) {
    CAPTURE(key);
    const Pairs given{{"SERVICE_" + key, "/"}};
    CHECK(services_of(web_container(given), nullptr, {}).diagnostics.has_errors());
    CHECK(mentions(messages_about(web_container({}, given)), R"(did you mean "CHECK_)"));
  }
  for (const std::string key :
       {"CHECKOUT_URL", "CACHE_TTL", "CHECK_OWNER", "HEALTH_CHECK_PORT", "CLOCK_SKEW", "HTTP_PORT"}) {
    CAPTURE(key);
    CHECK_FALSE(services_of(web_container({{"SERVICE_" + key, "1"}}), nullptr, {}).diagnostics.has_errors());
  }
}

TEST_CASE("a container that asks for a service and gets none is told why") {
  CHECK(mentions(messages_about(web_container({{"SERVICE_8080_NAME", "shop"}})),
                 "the port in the container, which is 80"));
  CHECK(
      mentions(messages_about(web_container({{"SERVICE_80_udp_NAME", "shop"}})), "80/udp is not published"));
  CHECK(
      mentions(messages_about(web_container({{"SERVICE_TAGS", "a"}}), {.only_named = true}), "SERVICE_NAME"));
  const auto without_ports = [](Container container) {
    container.published.clear();
    container.exposed.clear();
    return container;
  };
  const auto named = without_ports(web_container({}, {{"SERVICE_NAME", "shop"}}));
  CHECK(mentions(messages_about(named), "no port is published"));
  CHECK(mentions(messages_about(named, {.internal = true}), "no port is exposed"));
  CHECK(services_of(named, nullptr, {}).omissions.at(0).service == "shop");

  CHECK(messages_about(without_ports(web_container({}, {{"SERVICE_URL", "x"}}))).empty());
  CHECK(messages_about(without_ports(web_container({{"SERVICE_NAME", "a"}, {"SERVICE_IGNORE", "true"}})))
            .empty());
  CHECK(messages_about(web_container({{"SERVICE_443_IGNORE", "true"}})).empty());
}

TEST_CASE("a container is refused by the size that its services would have") {
  auto container = web_container({{"SERVICE_TAGS", std::string(40'000, ',')}});
  CHECK(only_service(container).tags.empty());
  for (int port = 10'000; port < 13'000; ++port) container.exposed.insert({port});
  CHECK(mentions(messages_about(container, {.internal = true}), "over 32 MiB"));
  container.labels.push_back({"SERVICE_10000-12999_IGNORE", "true"});
  CHECK(only_service(container, {.internal = true}).port == 80);
}

}  // namespace
}  // namespace consul_sync::container
