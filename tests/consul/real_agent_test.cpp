#include <csignal>
#include <future>

#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

REAL_CONSUL_TEST("every field that the agent reports comes back as it was sent") {
  const RealConsul consul{{.unix_socket = true}};
  const auto agent = connect(consul.config());
  const Service sent{
      .name = "proxy",
      .port = 21000,
      .tags = {"b", "", "b"},
      .address = "proxy.example.test",
      .meta = {{"k", ""}},
      .tagged_addresses = {{"wan", {"192.0.2.1", 443}}},
      .weights = {5, 0},
      .enable_tag_override = true,
      .kind = ServiceKind::connect_proxy,
      .proxy =
          Proxy{.destination_service_name = "web", .local_service_port = 80, .upstreams = {{"db", 5432}}},
      .id = "a b/c?d#e%2F"};
  must(agent->register_service(sent));
  CHECK(must(agent->services({})) == std::vector{sent});

  auto check = ttl_check("alive");
  check.id = "alive";
  must(agent->register_check(sent.id, check, {}));
  must(agent->update_ttl("alive", Health::warning, "slow \xff", {}));
  CHECK(must(agent->checks({})) == std::vector<CheckState>{{"alive", sent.id, "alive", "ttl", Health::warning,
                                                            "", "slow \ufffd", RealConsul::node}});

  must(agent->deregister_service(sent.id, {}));
  CHECK(must(agent->services({})).empty());
}

REAL_CONSUL_TEST("a watch wakes on a change, and a node that the token cannot see is not found") {
  RealConsul consul{{.acls = true}};
  const auto agent = connect(consul.config());
  for (const auto topic : {Watch::Topic::services, Watch::Topic::checks}) {
    const auto index = must(agent->watch({topic, RealConsul::node, 0, 1s}));
    auto woken = std::async(std::launch::async, [&, other = agent->another_connection()] {
      return other->watch({topic, RealConsul::node, index, 5min});
    });
    must(agent->register_service({.name = "web" + std::to_string(index), .checks = {ttl_check("up")}}));
    CHECK(must(woken.get()) > index);
  }
  auto config = consul.config();
  config.token = consul.make_token(R"(service "web" { policy = "write" })");
  const auto hidden = connect(config)->watch({Watch::Topic::services, RealConsul::node, 0, 1s});
  REQUIRE_FALSE(hidden.has_value());
  CHECK(hidden.error().kind == Error::Kind::not_found);
}

REAL_CONSUL_TEST("mutual TLS works, and each way to get it wrong is explained") {
  const RealConsul consul{{.tls = true}};
  const auto error_with = [&](auto change) {
    auto config = consul.config();
    change(config);
    return error_of(connect(config)->services({}));
  };
  const TempDir authorities;
  authorities.write("ours.pem", contents_of(consul.config().ca_file));
  CHECK(error_with([](AgentConfig&) {}).empty());
  CHECK(error_with([](AgentConfig& c) { c.tls_server_name = "localhost:8501"; }).empty());
  CHECK(error_with([](AgentConfig& c) {
          c.address = "https://localhost" + c.address.substr(c.address.rfind(':'));
          c.tls_server_name = "server.dc1.consul";
        }).empty());
  CHECK(error_with([&](AgentConfig& c) { c.ca_file = "", c.ca_path = authorities.path(); }).empty());
  CHECK(error_with([](AgentConfig& c) { c.ca_file = "", c.verify_tls = false; }).empty());
  CHECK(error_with([](AgentConfig& c) { c.ca_file = ""; }) == containing("is not trusted"));
  CHECK(error_with([](AgentConfig& c) { c.tls_server_name = "other.example.test"; }) ==
        containing("hostname mismatch"));
  CHECK(error_with([](AgentConfig& c) { c.client_cert = c.client_key = ""; }) ==
        containing("CONSUL_CLIENT_CERT"));
  CHECK(error_with([&](AgentConfig& c) { c.address = "https://" + consul.address(); }) ==
        containing("speaks https"));
}

REAL_CONSUL_TEST("a TLS connection that the agent closed while it was idle is opened again") {
  RealConsul consul{{.tls = true}};
  const auto agent = connect(consul.config());
  must(agent->services({}));
  // An agent that shuts down closes idle connections with a TLS alert, as current Consul's idle timeout does.
  consul.process().signal(SIGTERM);
  consul.process().wait();
  consul.restart(RealConsul::Data::wiped);
  CHECK(error_of(agent->services({})).empty());
}

REAL_CONSUL_TEST("a connection beyond the agent's limit fails with a message that names the limit") {
  const RealConsul consul{{.hcl = "limits { http_max_conns_per_client = 3 }"}};
  std::vector<std::unique_ptr<Agent>> held;
  std::string error;
  while (error.empty() && held.size() < 5)
    error = error_of(held.emplace_back(connect(consul.config()))->services({}));
  CHECK(error == containing("http_max_conns_per_client"));
}

REAL_CONSUL_TEST("a changed certificate file is taken up") {
  const RealConsul consul{{.tls = true}};
  const TempDir dir;
  auto config = consul.config();
  const auto authority = contents_of(config.ca_file);
  config.ca_file = dir.write("ca.pem", contents_of(RealConsul{{.tls = true}}.config().ca_file));
  const auto agent = connect(config);
  CHECK(error_of(agent->services({})) == containing("is not trusted"));
  dir.write("ca.pem", authority);
  must(agent->reload_credentials());
  CHECK(error_of(agent->services({})).empty());
}

REAL_CONSUL_TEST("cutting off a TLS request or handshake does not raise SIGPIPE in the host") {
  const RealConsul consul{{.tls = true}};
  auto config = consul.config();
  const auto warm = connect(config);
  must(warm->services({}));
  config.timeout = 100ms;

  auto* const before = std::signal(SIGPIPE, SIG_DFL);
  consul.process().signal(SIGSTOP);
  auto blocked =
      std::async(std::launch::async, [&] { return warm->watch({{}, RealConsul::node, 1'000'000, 5min}); });
  CHECK(error_of(connect(config)->services({})) == containing("did not answer"));
  warm->cancel();
  CHECK(error_of(blocked.get()) == containing("cancelled"));
  consul.process().signal(SIGCONT);
  std::signal(SIGPIPE, before);
}

}  // namespace
}  // namespace consul_sync::testing
