#include "e2e/cli_fixture.h"

namespace consul_sync::testing {
namespace {

constexpr auto web_rule = R"(service "web" { policy = "write" } )";
constexpr auto node_rule = R"(node_prefix "" { policy = "read" } )";

void check_keeps_secret(const Finished& finished, const Secret& token) {
  CHECK_FALSE(has(finished.out + finished.err, token.reveal()));
}

REAL_CONSUL_TEST("with ACLs") {
  // One agent for all, since it is slow to start. Each part leaves it empty.
  CliFixture cli{{.acls = true}};
  const Json web{{"name", "web"}, {"check", ttl("passing")}};
  const auto purge_all = [&] {
    cli.env["CONSUL_HTTP_TOKEN"] = cli.consul.management_token().reveal();
    cli.run_ok({"purge", "s.json", "--yes"});
  };
  {
    INFO("a token that may write only some names syncs those, tries each other once, and learns the rule");
    cli.dir.write("s.json", definitions({web, {{"name", "db"}}}));
    CHECK(cli.run({"apply", "s.json"}).err == containing("no token is set"));
    CHECK(cli.run_ok({"status"}).err == containing("CONSUL_HTTP_TOKEN"));

    const auto token = cli.consul.make_token(web_rule);
    cli.env["CONSUL_HTTP_TOKEN"] = token.reveal();
    cli.proxy.forget_requests();
    const auto applied = cli.run({"apply", "s.json", "--log-level", "debug"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(R"(service "db" { policy = "write" })"));
    CHECK(cli.proxy.writes() == 2);
    CHECK(cli.service_names() == Names{"web"});
    check_keeps_secret(applied, token);

    const auto status = cli.run_ok({"status"});
    CHECK(status.out == containing("unconfirmed"));
    CHECK(status.out == containing(R"(node "test-node" { policy = "read" })"));
    purge_all();
  }
  {
    INFO("apply --force hands the services to a new token, so that the catalog keeps following");
    const auto old_token = cli.consul.make_token(std::string{web_rule} + node_rule);
    cli.dir.write("s.json", definitions({web}));
    const Words apply{"apply", "s.json", "--token-file", cli.dir.write("token", old_token.reveal() + "\r\n")};
    cli.run_ok(apply);
    cli.dir.write("token", cli.consul.make_token(std::string{web_rule} + node_rule).reveal());
    cli.consul.delete_token(old_token);
    cli.run_ok({"apply", "s.json", "--token-file", "token", "--force"});
    cli.put("/v1/agent/check/fail/service:web");
    CHECK(eventually([&] { return cli.passing("web") == 0; }));

    cli.env["CONSUL_HTTP_TOKEN"] = old_token.reveal();
    const auto refused = cli.run({"apply", "s.json"});
    CHECK(refused.status == 1);
    CHECK(refused.err == containing("check the token"));
    check_keeps_secret(refused, old_token);
    purge_all();
  }
  {
    INFO("a service's own token is used for it, and never printed");
    cli.env.erase("CONSUL_HTTP_TOKEN");
    const auto token = cli.consul.make_token(web_rule);
    cli.dir.write("s.json", definitions({{{"name", "web"}, {"token", token.reveal()}}}));
    for (const auto* command : {"render", "plan", "apply", "status", "purge"}) {
      check_keeps_secret(cli.run_ok({command, "s.json"}), token);
      check_keeps_secret(cli.run_ok({command, "s.json", "--json"}), token);
    }
    CHECK(cli.service_names() == Names{"web"});
    cli.run_ok({"purge", "s.json", "--yes"});
    CHECK(cli.services().empty());
  }
}

REAL_CONSUL_TEST("mutual TLS and a unix socket both reach the agent") {
  CliFixture cli{{.tls = true, .unix_socket = true}};
  const auto config = cli.consul.config();
  cli.dir.write("s.json", definitions({{{"name", "web"}}}));

  const auto untrusted = cli.run({"apply", "s.json", "--http-addr", config.address});
  CHECK(untrusted.status == 1);
  CHECK(untrusted.err == containing("CONSUL_CACERT"));
  cli.env["CONSUL_CACERT"] = config.ca_file;
  const auto anonymous = cli.run({"apply", "s.json", "--http-addr", config.address});
  CHECK(anonymous.status == 1);
  CHECK(anonymous.err == containing("CONSUL_CLIENT_CERT"));

  cli.run_ok({"apply", "s.json", "--http-addr", config.address, "--client-cert", config.client_cert,
              "--client-key", config.client_key, "--tls-server-name", "server.dc1.consul"});
  CHECK(cli.service_names() == Names{"web"});
  cli.run_ok({"purge", "s.json", "--yes", "--http-addr", "unix://" + cli.consul.dir() / "consul.sock"});
  CHECK(cli.services().empty());
  CHECK(cli.proxy.requests().empty());
}

}  // namespace
}  // namespace consul_sync::testing
