#include "e2e/bench.h"

namespace consul_sync::testing {
namespace {

constexpr auto web_rule = R"(service "web" { policy = "write" } )";
constexpr auto node_rule = R"(node_prefix "" { policy = "read" } )";

void check_keeps_secret(const Finished& finished, const Secret& token) {
  CHECK_FALSE(has(finished.out + finished.err, token.reveal()));
}

REAL_CONSUL_TEST("with ACLs") {
  // One agent for all, since it is slow to start. Each part leaves it empty.
  Bench bench{{.acls = true}};
  const Json web{{"name", "web"}, {"check", ttl("passing")}};
  const auto purge_all = [&] {
    bench.env["CONSUL_HTTP_TOKEN"] = bench.consul.management_token().reveal();
    bench.ok({"purge", "s.json", "--yes"});
  };
  {
    INFO("a token that may write only some names syncs those, tries each other once, and learns the rule");
    bench.dir.write("s.json", definitions({web, {{"name", "db"}}}));
    CHECK(bench.run({"apply", "s.json"}).err == containing("no token is set"));
    CHECK(bench.ok({"status"}).err == containing("CONSUL_HTTP_TOKEN"));

    const auto token = bench.consul.make_token(web_rule);
    bench.env["CONSUL_HTTP_TOKEN"] = token.reveal();
    bench.proxy.forget_requests();
    const auto applied = bench.run({"apply", "s.json", "--log-level", "debug"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(R"(service "db" { policy = "write" })"));
    CHECK(bench.proxy.writes() == 2);
    CHECK(bench.names() == Words{"web"});
    check_keeps_secret(applied, token);

    const auto status = bench.ok({"status"});
    CHECK(status.out == containing("unconfirmed"));
    CHECK(status.out == containing(R"(node "test-node" { policy = "read" })"));
    purge_all();
  }
  {
    INFO("apply --force hands the services to a new token, so that the catalog keeps following");
    const auto old_token = bench.consul.make_token(std::string{web_rule} + node_rule);
    bench.dir.write("s.json", definitions({web}));
    const Words apply{"apply", "s.json", "--token-file",
                      bench.dir.write("token", old_token.reveal() + "\r\n")};
    bench.ok(apply);
    bench.dir.write("token", bench.consul.make_token(std::string{web_rule} + node_rule).reveal());
    bench.consul.delete_token(old_token);
    bench.ok({"apply", "s.json", "--token-file", "token", "--force"});
    bench.put("/v1/agent/check/fail/service:web");
    CHECK(eventually([&] { return bench.passing("web") == 0; }));

    bench.env["CONSUL_HTTP_TOKEN"] = old_token.reveal();
    const auto refused = bench.run({"apply", "s.json"});
    CHECK(refused.status == 1);
    CHECK(refused.err == containing("check the token"));
    check_keeps_secret(refused, old_token);
    purge_all();
  }
  {
    INFO("a service's own token is used for it, and never printed");
    bench.env.erase("CONSUL_HTTP_TOKEN");
    const auto token = bench.consul.make_token(web_rule);
    bench.dir.write("s.json", definitions({{{"name", "web"}, {"token", token.reveal()}}}));
    for (const auto* command : {"render", "plan", "apply", "status", "purge"}) {
      check_keeps_secret(bench.ok({command, "s.json"}), token);
      check_keeps_secret(bench.ok({command, "s.json", "--json"}), token);
    }
    CHECK(bench.names() == Words{"web"});
    bench.ok({"purge", "s.json", "--yes"});
    CHECK(bench.services().empty());
  }
}

REAL_CONSUL_TEST("mutual TLS and a unix socket both reach the agent") {
  Bench bench{{.tls = true, .unix_socket = true}};
  const auto config = bench.consul.config();
  bench.dir.write("s.json", definitions({{{"name", "web"}}}));

  const auto untrusted = bench.run({"apply", "s.json", "--http-addr", config.address});
  CHECK(untrusted.status == 1);
  CHECK(untrusted.err == containing("CONSUL_CACERT"));
  bench.env["CONSUL_CACERT"] = config.ca_file;
  const auto anonymous = bench.run({"apply", "s.json", "--http-addr", config.address});
  CHECK(anonymous.status == 1);
  CHECK(anonymous.err == containing("CONSUL_CLIENT_CERT"));

  bench.ok({"apply", "s.json", "--http-addr", config.address, "--client-cert", config.client_cert,
            "--client-key", config.client_key, "--tls-server-name", "server.dc1.consul"});
  CHECK(bench.names() == Words{"web"});
  bench.ok({"purge", "s.json", "--yes", "--http-addr", "unix://" + bench.consul.dir() / "consul.sock"});
  CHECK(bench.services().empty());
  CHECK(bench.proxy.requests().empty());
}

}  // namespace
}  // namespace consul_sync::testing
