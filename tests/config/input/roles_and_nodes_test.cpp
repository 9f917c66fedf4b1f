#include <doctest/doctest.h>

#include "config/input/input.h"
#include "support/pages.h"

namespace consul_sync::testing {
namespace {

Result<input::Loaded> load_for(bool catalog, const std::string& text) {
  return input::load_text(text, "f.hcl",
                          {.target = catalog ? input::TargetKind::catalog : input::TargetKind::agent});
}

std::string refusal_for(bool catalog, const std::string& text) {
  const auto loaded = load_for(catalog, text);
  return loaded ? "accepted" : loaded.error().message;
}

TEST_CASE("the roles on the page read the same from HCL and from JSON") {
  const auto from_hcl =
      load_for(false, blocks_in("docs/roles.md", "hcl").at(1)).value().workloads.at(0).services.at(0).roles;
  const auto from_json = load_for(false, R"({"service": {"name": "pg", "roles": [
      {"tags": ["primary"], "http": "http://127.0.0.1:8008/primary"}, {"Tags": ["replica"], "Args": ["/usr/local/bin/is-replica"]}]}})");
  CHECK(from_hcl.size() == 2);
  CHECK(from_hcl == from_json.value().workloads.at(0).services.at(0).roles);
}

TEST_CASE("a mistake in a role is refused at the role's line") {
  const std::string good = R"(tags = ["a"], http = "http://h/")";
  const std::pair<std::string, const char*> rows[] = {
      {R"(tags = ["a"])", "nothing to probe"},
      {R"(http = "http://h/")", "needs tags, meta or weights"},
      {good + R"(, args = ["x"])", "both http and args"},
      {good + R"(, interval = "99ms")", "at least 100ms"},
      {good + ", successes = 0", "at least 1"},
      {good + R"(, name = "a,b")", "needs a name"},
      {good + R"(, method = "GET /x")", "one word"},
      {good + R"(, header { A = ["x\r\nB: y"] })", "control character"},
      {good + R"(, tls_cert_file = "me.pem")", "both tls_cert_file and tls_key_file"},
      {good + R"(, meta { sync-owner = "x" })", "reserves"},
      {good + ", weights { passing = 0 }", "outside 1 to 65535"},
      {good + " } role { " + good, "name of an earlier role"},
      {good + " } enable_tag_override = true, weights {", "enable_tag_override"},
      {good + R"( } tags = ["a"], weights {)", "could never be withdrawn"},
      {R"(tags = ["a"], http = "h:80/x")", "needs a URL"},
  };
  for (const auto& row : rows) {
    const auto message = refusal_for(false, "service {\n name = \"pg\"\n role { " + row.first + " }\n}");
    CAPTURE(message);
    CHECK(message.starts_with("f.hcl:3:"));
    CHECK(message.find(row.second) != std::string::npos);
  }
}

TEST_CASE("what the catalog cannot take is refused by name") {
  const std::pair<const char*, const char*> rows[] = {
      {R"(kind = "mesh-gateway", port = 1)", "cannot have kind"},
      {"connect { native = true }", "cannot have connect.native"},
      {"connect { sidecar_service {} }", "cannot have connect.sidecar_service"},
      {R"(tagged_addresses { wan { address = "a" } })", "cannot have tagged_addresses"},
      {R"(role { tags = ["a"], http = "http://h/" })", "cannot have roles"},
      {R"(token = "t")", "its own token"},
      {R"(check { ttl = "1s" })", "type ttl"},
      {R"(check { udp = "h:1", interval = "1s" })", "type udp"},
      {R"(check { grpc = "h/ledger", interval = "1s" })", "HOST:PORT/SERVICE"},
      {R"(check { tcp = "a@h:1", interval = "1s" })", "HOST:PORT"},
      {R"(check { grpc = "h:1", tls_ca_file = "ca.pem", interval = "1s" })", "add grpc_use_tls = true"},
      {R"(check { tcp = "h:1", tcp_use_tls = true, tls_server_name = "a/b", interval = "1s" })",
       "tls_server_name"},
      {R"(check { tcp = "h", interval = "1s" })", "HOST:PORT"},
      {R"(check { args = ["x"], docker_container_id = "c", interval = "1s" })", "type docker"},
  };
  for (const auto& row : rows) {
    const auto message = refusal_for(
        true, std::string{R"(service { name = "db", node { name = "n", address = "h" } )"} + row.first + "}");
    CAPTURE(message);
    CHECK(message.find(row.second) != std::string::npos);
  }
  const auto slashed = load_for(true, R"(service { name = "db", node { name = "a/b", address = "h" } })");
  CHECK(slashed.value().workloads.at(0).services.at(0).id == ServiceId{"a%2fb/db"});
  CHECK(refusal_for(true, R"(service { name = "db", node { name = "a" } })").find("needs an address") !=
        std::string::npos);
  CHECK(refusal_for(true, R"(job "j" {})").find("Nomad job") != std::string::npos);
}

TEST_CASE("TLS files go only with a check that consul-sync probes") {
  const std::string check =
      R"(check { http = "https://h/", interval = "1s", tls_ca_file = "ca", tls_cert_file = "cert", tls_key_file = "key" } })";
  const auto external =
      load_for(true, R"(service { name = "db", node { name = "n", address = "h" } )" + check);
  CHECK(std::get<HttpProbe>(external.value().workloads.at(0).services.at(0).checks.at(0).probe).tls ==
        ProbeTls{.ca_file = "ca", .cert_file = "cert", .key_file = "key"});
  CHECK(refusal_for(false, R"(service { name = "db", )" + check).find("enable_agent_tls_for_checks") !=
        std::string::npos);
}

TEST_CASE("a body for /v1/catalog/register is an external service") {
  const auto body_with = [](const std::string& check) {
    return R"({"Node": "Google", "Address": "example.org", "ID": "40e4a748", "NodeMeta": {"external-node": "true"},
               "Service": {"ID": "s1", "Service": "search", "Port": 80}, "Checks": [{"Name": "up", )" +
           check + "}]}";
  };
  const auto loaded =
      load_for(true, body_with(R"("status": "passing", "Definition": {"http": "https://example.org"})"))
          .value();
  const auto& service = loaded.workloads.at(0).services.at(0);
  CHECK(service.id == ServiceId{"google/s1"});
  CHECK(*service.node == ExternalNode{"Google", "example.org", {{"external-node", "true"}}});
  CHECK(service.checks == std::vector<Check>{{.name = "up",
                                              .probe = HttpProbe{"https://example.org"},
                                              .interval = std::chrono::seconds{30},
                                              .initial_status = Health::passing,
                                              .id = "google/up"}});
  CHECK(loaded.warnings.size() == 2);

  CHECK(refusal_for(true, body_with(R"("Status": "passing")")).find("no Definition") != std::string::npos);
  CHECK(refusal_for(true, body_with(R"("ServiceID": "s2", "Definition": {"TCP": "h:1"})"))
            .find("another service") != std::string::npos);
  CHECK(refusal_for(true, R"({"Node": "n", "Address": "h"})").find("no Service") != std::string::npos);
  CHECK(refusal_for(false, body_with(R"("Definition": {"TCP": "h:1"})")).find("external") !=
        std::string::npos);
}

}  // namespace
}  // namespace consul_sync::testing
