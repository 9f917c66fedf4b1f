// What these tests pin is stored in users' agents. If one fails, fix the code and not the test.
// The hashes were worked out apart from the product, with `xxhsum -H2` and a base32 encoder.

#include "model/body.h"
#include "model/ids.h"
#include "model/registration.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

Service pinned_service() {
  const Check ready{
      .name = "ready", .probe = HttpProbe{"http://10.0.0.5:8080/"}, .interval = std::chrono::seconds{10}};
  return {.name = "web",
          .port = 8080,
          .tags = {"a", "b"},
          .address = "10.0.0.5",
          .checks = {ready},
          .enable_tag_override = true,
          .task = "nginx",
          .port_label = "http"};
}

Service registered_as(Service service, Duration lease = {}) {
  return must(resolve({.id = "alloc-1", .services = {std::move(service)}}, "node-agent", {lease}))
      .at(0)
      .service;
}

TEST_CASE("stored format: service IDs") {
  auto service = pinned_service();
  CHECK(registered_as(service).id == "_sync-task-572hogr2dqk6wqqifazwll2x5e");
  service.key = "blue";
  CHECK(registered_as(service).id == "_sync-task-fuje7lpdwo2bcyheeksgazeyui");
}

TEST_CASE("stored format: check IDs") {
  auto service = pinned_service();
  service.checks.push_back(service.checks[0]);
  const auto stored = registered_as(service, std::chrono::seconds{15});
  REQUIRE(stored.checks.size() == 3);
  CHECK(stored.checks[0].id == "_sync-check-smf52bumplmqq7644lgvho4l7m");
  CHECK(stored.checks[1].id == "_sync-check-j6oaixq46jb7ouhjdcht4irhpy");
  CHECK(stored.checks[2].id == "_sync-check-uhn6gddmro55e2kodxhqwhzwci");
  CHECK(eviction_check_id(stored.id) == "_sync-check-mescyzzw6btlsb6xvxbl77iusy");
  CHECK(stand_in_check_id("web", "service:web") == "_sync-check-hsxwbheuau6mcbt3utmfyblkpq");
}

TEST_CASE("stored format: marks") {
  CHECK(registered_as(pinned_service()).meta == Meta{{"external-source", "consul-sync"},
                                                     {"sync-owner", "node-agent"},
                                                     {"sync-digest", "asyjg3ufxteokvg6o2vnj5xohi"},
                                                     {"sync-tags", "6ymzbpl7t6zwemfywec7vebpka"}});
}

TEST_CASE("stored format: the text that a digest is taken over") {
  CHECK(must(register_body(
            {.name = "a\"\\/\b\f\n\r\t\x1f\x7fé", .meta = {{"b", ""}, {"B", "1"}, {"a", "2"}}})) ==
        R"({"Meta":{"B":"1","a":"2","b":""},"Name":"a\"\\/\b\f\n\r\t\u001f)"
        "\x7fé\"}");
}

TEST_CASE("stored format: a proxy's configuration in the text that a digest is taken over") {
  const auto stored = [](const std::string& config) {
    const auto body = must(register_body({.proxy = Proxy{.config = {config}}}));
    constexpr std::string_view before = R"({"Proxy":{"Config":)";
    return body.substr(before.size(), body.size() - before.size() - 2);
  };
  CHECK(stored(R"({ "b": [true, null, {}], "a": "\u003c\/\u00e9\u0001", "B": 1, "B": 2 })") ==
        R"({"B":2,"a":"</é\u0001","b":[true,null,{}]})");
  CHECK(stored("[-0, -7, 18446744073709551615, 18446744073709551616]") ==
        "[0,-7,18446744073709551615,1.8446744073709552e+19]");
  CHECK(stored("[-0.0, 1.50, 1E2, 0.0001, 0.00001, 1e14, 1e15, 5e-324]") ==
        "[-0.0,1.5,100.0,0.0001,1e-05,100000000000000.0,1e+15,5e-324]");
  // These digits read back as the same number, but are not the shortest that do.
  CHECK(stored("[1e23]") == "[9.999999999999999e+22]");
}

TEST_CASE("stored format: a check with a chosen ID is marked in its notes") {
  auto service = pinned_service();
  service.checks[0].id = "ready";
  CHECK(registered_as(service).checks[0].notes == "[consul-sync]");
  service.checks[0].notes = "See the runbook.";
  CHECK(registered_as(service).checks[0].notes == "See the runbook. [consul-sync]");
}

}  // namespace
}  // namespace consul_sync::testing
