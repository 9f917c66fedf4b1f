#include "consul_sync/definition.h"

#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "config/definition/read.h"
#include "config/fields/file.h"
#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

struct Definitions {
  std::vector<Service> services;
  std::string errors;
  std::string warnings;
};

Definitions read_definitions(const std::string& text, definition::Ids ids = definition::Ids::as_consul) {
  const auto data = fields::parse_config(fields::make_source("d", text));
  REQUIRE_MESSAGE(data.has_value(), (data ? "" : hcl::render(data.error())));
  hcl::Diagnostics diagnostics;
  auto contents = definition::read(data->root, "w", ids, diagnostics);
  for (const auto& check : contents.node_checks) diagnostics.add(check.omission);
  auto& workload = contents.workload;
  for (auto& service : workload.services) service.origin.clear();
  return {workload.services, diagnostics.render(hcl::Severity::error),
          diagnostics.render(hcl::Severity::warning)};
}

/// The lines of a service with a sidecar, whose proxy's own lines start on the second line.
std::string with_proxy(const std::string& lines) {
  return "port = 80 connect { sidecar_service { proxy {\n" + lines + "\n} } }";
}

TEST_CASE("every spelling of one definition gives the same service") {
  const Service expected{.name = "web",
                         .meta = {{"a", "b"}},
                         .checks = {{.probe = TtlProbe{std::chrono::seconds{5}}, .id = "service:web"}},
                         .enable_tag_override = true,
                         .id = "web",
                         .token = Secret{"t"}};
  for (
      const auto* text : {
          R"(service { name = "web" token = "t" enable_tag_override = true meta { a = "b" } check { ttl = "5s" } })",
          R"(services = [{ Name = "web", token = "t", EnableTagOverride = true, "meta" = { a = "b" },
                            checks = [{ TTL = "5s" }], check {} }])",
          R"({"data_dir": "/d", "service": [{"name": "web", "token": "t", "enable_tag_override": true, "tags": null,
               "meta": [{"a": "b"}], "check": [{"ttl": "5s", "http": ""}]}]})",
      }) {
    CAPTURE(text);
    const auto read = read_definitions(text);
    CHECK(read.errors + read.warnings == "");
    CHECK(read.services == std::vector{expected});
  }
}

TEST_CASE("a bad definition is refused at the very place") {
  const struct {
    std::string lines, place, words;
  } rows[] = {
      {"prot = 80", "3:1", R"(did you mean "port"?)"},
      {R"(port = "80")", "3:8", "without quotes"},
      {"port = 70000", "3:1", "65535"},
      {"port = 1e99999", "3:8", "fits in 32 bits"},
      {"proxy { config { n = 1e99999 } }", "3:22", "out of range"},
      {"meta { n = 1 }", "3:12", "double quotes"},
      {R"(meta { a = "1", consul-x = "1" })", "3:17", "reserves"},
      {R"(id = "http://x")", "3:1", "never be deregistered"},
      {R"(address = "::")", "3:1", "wildcard"},
      {R"(kind = "proxy")", "3:8", "connect-proxy"},
      {"check { ttl = 5 }", "3:15", "duration"},
      {R"(check { name = "n" })", "3:1", "nothing to probe"},
      {R"(check { tcp = "h:1" })", "3:1", "interval"},
      {R"(check { http = "u", tcp = "h:1" })", "3:21", "both http and tcp"},
      {"checks { id = \"c\", ttl = \"5s\" }\nchecks { id = \"c\", ttl = \"5s\" }", "4:10", "twice"},
      {"connect { sidecar_service { port = -1 } }", "3:29", "sidecar"},
      {"connect { proxy {} }", "3:11", "sidecar_service"},
      {R"(check { script = "true" })", "3:9", "args"},
      {"ports = [{ name = \"a\", port = 1, default = true },\n{ name = \"a\", port = 2 }]", "4:1", "twice"},
      {R"(kind = "mesh-gateway")", "3:1", "port"},
      {"}\nservice { name = \"web\"", "4:1", "twice"},
      {"}\nservcies {", "4:1", R"(did you mean "services"?)"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.lines);
    const auto errors = read_definitions("service {\nname = \"web\"\n" + row.lines + "\n}").errors;
    CHECK(errors == containing("d:" + row.place + ": error"));
    CHECK(errors == containing(row.words));
  }
}

TEST_CASE("a key that Consul does not act on, or that only Consul 1.7 accepts, gets a warning at its line") {
  const struct {
    std::string lines, place, words;
  } rows[] = {
      {R"(proxy { destination_service_name = "db" })", "3:1", "kind"},
      {with_proxy(R"(envoy_extensions { name = "builtin/lua" })"), "4:1", "envoy_extensions"},
      {"connect {\nnative = true\n}", "4:1", "port"},
      {with_proxy("upstreams { destination_name = \"a\", local_bind_port = 1 }\nupstreams { destination_name "
                  "= \"b\", local_bind_port = 1 }"),
       "5:1", "upstream"},
      {with_proxy("expose {\npaths { path = \"/m\", local_path_port = 80 }\n}"), "5:1", "listener"},
      {R"(meta { external-source = "terraform" })", "3:8", "external-source"},
      {R"(check { ttl = "5s", service_id = "db" })", "3:34", "service_id has no effect"},
      {"}\ncheck { id = \"c\", ttl = \"5s\", service_id = \"web\"\ntoken = \"t\"", "5:1",
       "token is not used"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.lines);
    const auto read = read_definitions("service {\nname = \"web\"\n" + row.lines + "\n}");
    CHECK(read.errors == "");
    CHECK(read.warnings == containing("d:" + row.place + ": warning"));
    CHECK(read.warnings == containing(row.words));
  }
}

TEST_CASE("the keys of later Consul releases are read") {
  const auto read = read_definitions("service {\nname = \"web\"\n" + with_proxy(R"(
    upstreams { destination_name = "db", destination_port = "grpc", local_bind_port = 9 }
    expose { port = 9, checks = true })") +
                                     R"(
    check { ttl = "5s", service_id = "web", namespace = "default", partition = "default" } })");
  CHECK(read.errors == "");
  CHECK(read.warnings == containing("only Consul Enterprise 2.0"));
  CHECK(read.services.at(0).sidecar->proxy->upstreams.at(0).destination_port == "grpc");
}

TEST_CASE("a check outside any service is reported") {
  const auto read = read_definitions("service { name = \"web\" }\ncheck { name = \"disk\", ttl = \"5s\" }");
  CHECK(read.services.at(0).checks.empty());
  CHECK(read.warnings == containing("d:2:1: warning: a check outside any service"));
}

TEST_CASE("with hashed IDs, the file's ID becomes the key") {
  const auto service =
      read_definitions(R"(service { name = "web", id = "a//b", check { id = "c", ttl = "5s" } })",
                       definition::Ids::hashed)
          .services.at(0);
  CHECK(service.id.empty());
  CHECK(service.key == "a//b");
  CHECK(service.checks.at(0).id.empty());
}

REAL_CONSUL_TEST("checks get the IDs that Consul gives them from its own configuration") {
  const std::string text = R"(
    services { name = "one", check { name = "a", ttl = "1h" } }
    services {
      name = "many", id = "m", port = 1
      check { name = "b", ttl = "1h" }
      checks = [{ name = "c", ttl = "1h" }, { name = "d", id = "own", ttl = "1h" }, { name = "e", ttl = "1h" }]
      connect { sidecar_service { checks = [{ name = "f", ttl = "1h" }, { name = "g", ttl = "1h" }] } }
    }
    checks = [{ name = "h", service_id = "one", ttl = "1h" }, { name = "i", id = "top", service_id = "m", ttl = "1h" }])";
  const auto loaded = must(definition::parse(text, "d.hcl"));
  std::map<std::string, std::string> ours;
  for (const auto& service : loaded.workloads.at(0).services) {
    for (const auto& check : service.checks) ours[check.name] = check.id.str() + " of " + service.id.str();
    if (!service.sidecar) continue;
    for (const auto& check : service.sidecar->checks)
      ours[check.name] = check.id.str() + " of " + service.id.str() + "-sidecar-proxy";
  }
  const RealConsul consul{{.hcl = text}};
  std::map<std::string, std::string> theirs;
  for (const auto& check : nlohmann::json::parse(consul.get("/v1/agent/checks").body)) {
    theirs[check.at("Name").get<std::string>()] =
        check.at("CheckID").get<std::string>() + " of " + check.at("ServiceID").get<std::string>();
  }
  CHECK(theirs.size() == 9);
  CHECK(ours == theirs);
}

}  // namespace
}  // namespace consul_sync::testing
