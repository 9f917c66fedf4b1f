#include <chrono>
#include <string>

#include <doctest/doctest.h>

#include "config/container/reading.h"

namespace consul_sync::container {
namespace {

Container of_compose(const std::string& project, const std::string& service, Pairs labels = {}) {
  labels.insert(labels.end(),
                {{"com.docker.compose.project", project}, {"com.docker.compose.service", service}});
  return web_container(labels);
}

TEST_CASE("a Compose service can be named after its project, unless a key names it") {
  const Settings settings{.name_from = Settings::NameFrom::compose};
  CHECK(only_service(of_compose("shop", "api"), settings).name == "shop-api");
  CHECK(only_service(of_compose("shop", "api", {{"SERVICE_NAME", "given"}}), settings).name == "given");
  CHECK(only_service(web_container(), settings).name == "web");
  CHECK_FALSE(services_of(of_compose("shop", "api"), nullptr, settings).image_names.has_value());
}

TEST_CASE("an image's name is shared only between different Compose services") {
  const auto names_of = [](const Container& container) {
    return services_of(container, nullptr, {}).image_names;
  };
  const auto api = names_of(of_compose("shop", "api")).value();
  CHECK_FALSE(api.shared_with(api).has_value());
  CHECK(api.shared_with(names_of(of_compose("shop", "worker")).value()) == "web");
  CHECK(api.shared_with(names_of(of_compose("blog", "api")).value()) == "web");
  CHECK_FALSE(names_of(of_compose("shop", "worker", {{"SERVICE_NAME", "web"}})).has_value());
}

TEST_CASE("a network can be given by its name in the project, and a whole name comes first") {
  auto container = of_compose("shop", "api");
  container.networks = {{"blog_front", {"10.1.0.2"}}, {"shop_front", {"10.2.0.2"}}, {"back", {"10.3.0.2"}}};
  CHECK(where(container, {.networks = {"front"}}) == "10.2.0.2 80");
  CHECK(where(container, {.networks = {"front", "back"}}) == "10.3.0.2 80");
}

TEST_CASE("the container of compose run has no service") {
  const auto container =
      of_compose("shop", "api", {{"SERVICE_NAME", "api"}, {"com.docker.compose.oneoff", "True"}});
  CHECK(services_of(container, nullptr, {}).workload.services.empty());
  CHECK(messages_about(container).empty());
  CHECK(only_service(of_compose("shop", "api", {{"com.docker.compose.oneoff", "False"}})).name == "web");
}

TEST_CASE("a pod's infra container and its members get only what they ask for") {
  auto infra = web_container();
  infra.published[{9100}] = {{"", 9100}};
  for (const auto* image : {"localhost/podman-pause:4.3", ""}) {
    infra.image = image;
    CHECK(services_of(infra, nullptr, {}).workload.services.empty());
    CHECK(messages_about(infra).empty());
  }
  const auto names_of_member = [&](const Pairs& labels) {
    auto member = web_container(labels);
    member.network_mode = "container:infra";
    member.exposed.clear();
    member.published = infra.published;
    return names_in(services_of(member, &infra, {}).workload);
  };
  CHECK(names_of_member({}).empty());
  CHECK(names_of_member({{"SERVICE_NAME", "app"}}) == Names{"app-80", "app-9100"});
  CHECK(names_of_member({{"SERVICE_9100_NAME", "metrics"}, {"SERVICE_TAGS", "a"}}) == Names{"metrics"});
  CHECK(names_of_member({{"SERVICE_PORT", "80"}}) == Names{"web"});
}

TEST_CASE("a port on the routing mesh belongs to the Swarm service, and renames none of the task's own") {
  auto task = web_container({{"com.docker.swarm.service.name", "shop_web"}});
  task.networks = {{"ingress", {"10.0.0.5"}}, {"shop_default", {"10.0.1.5"}}};
  task.mesh_ports = {{{443}, 30'000}};
  const auto made = services_of(task, nullptr, {});
  CHECK(names_in(made.workload) == Names{"web"});
  CHECK(names_in(made.mesh) == Names{"web-443"});
  CHECK(made.mesh.id == WorkloadId{"swarm:shop_web"});
  CHECK(made.mesh.services.at(0).port == 30'000);
  CHECK(where(task, {.internal = true}) == "10.0.1.5 80");
}

TEST_CASE("a HEALTHCHECK's result that is far older than its interval gives way to a check of the port") {
  using namespace std::chrono;
  const auto reply = hcl::parse_json_data(hcl::Source::make("reply", R"({"Name": "/web",
    "Config": {"Image": "web", "ExposedPorts": {"80/tcp": {}}, "Healthcheck": {"Interval": 10000000000}},
    "NetworkSettings": {"Networks": {"bridge": {"IPAddress": "172.17.0.2"}}},
    "State": {"Running": true, "StartedAt": "2026-01-01T00:00:00Z",
              "Health": {"Status": "healthy", "Log": [{"End": "2026-01-01T11:00:00+01:00"}]}}})"));
  const auto check_after = [&](seconds age) {
    const auto container = read_container(reply.value().root, sys_days{2026y / January / 1} + 10h + age);
    return only_service(container.value(), {.internal = true, .follows_healthchecks = true})
        .checks.at(0)
        .name;
  };
  CHECK(check_after(100s) == "HEALTHCHECK");
  CHECK(check_after(120s) == "TCP check");
}

}  // namespace
}  // namespace consul_sync::container
