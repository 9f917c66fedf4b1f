#include "e2e/desk.h"

namespace consul_sync::testing {
namespace {

constexpr auto web_rule = R"(service "web" { policy = "write" } )";
constexpr auto node_rule = R"(node_prefix "" { policy = "read" } )";

void check_keeps_secret(const Finished& finished, const Secret& token) {
  CHECK_FALSE(has(finished.out + finished.err, token.reveal()));
}

REAL_CONSUL_TEST("with ACLs") {
  // One agent for all, since it is slow to start. Each part leaves it empty.
  ConsulDesk desk{{.acls = true}};
  const Json web{{"name", "web"}, {"check", ttl("passing")}};
  const auto purge_all = [&] {
    desk.env["CONSUL_HTTP_TOKEN"] = desk.consul.management_token().reveal();
    desk.ok({"purge", "s.json", "--yes"});
  };
  {
    INFO("a token that may write only some names syncs those, tries each other once, and learns the rule");
    desk.dir.write("s.json", definitions({web, {{"name", "db"}}}));
    CHECK(desk.run({"apply", "s.json"}).err == containing("no token is set"));
    CHECK(desk.ok({"status"}).err == containing("CONSUL_HTTP_TOKEN"));

    const auto token = desk.consul.make_token(web_rule);
    desk.env["CONSUL_HTTP_TOKEN"] = token.reveal();
    desk.proxy.forget_requests();
    const auto applied = desk.run({"apply", "s.json", "--log-level", "debug"});
    CHECK(applied.status == 1);
    CHECK(applied.err == containing(R"(service "db" { policy = "write" })"));
    CHECK(desk.proxy.writes() == 2);
    CHECK(desk.names() == Words{"web"});
    check_keeps_secret(applied, token);

    const auto status = desk.ok({"status"});
    CHECK(status.out == containing("unconfirmed"));
    CHECK(status.out == containing(R"(node "test-node" { policy = "read" })"));
    purge_all();
  }
  {
    INFO("apply --force hands the services to a new token, so that the catalog keeps following");
    const auto old_token = desk.consul.make_token(std::string{web_rule} + node_rule);
    desk.dir.write("s.json", definitions({web}));
    const Words apply{"apply", "s.json", "--token-file",
                      desk.dir.write("token", old_token.reveal() + "\r\n")};
    desk.ok(apply);
    desk.dir.write("token", desk.consul.make_token(std::string{web_rule} + node_rule).reveal());
    desk.consul.delete_token(old_token);
    desk.ok({"apply", "s.json", "--token-file", "token", "--force"});
    desk.put("/v1/agent/check/fail/service:web");
    CHECK(eventually([&] { return desk.passing("web") == 0; }));

    desk.env["CONSUL_HTTP_TOKEN"] = old_token.reveal();
    const auto refused = desk.run({"apply", "s.json"});
    CHECK(refused.status == 1);
    CHECK(refused.err == containing("check the token"));
    check_keeps_secret(refused, old_token);
    purge_all();
  }
  {
    INFO("a service's own token is used for it, and never printed");
    desk.env.erase("CONSUL_HTTP_TOKEN");
    const auto token = desk.consul.make_token(web_rule);
    desk.dir.write("s.json", definitions({{{"name", "web"}, {"token", token.reveal()}}}));
    for (const auto* command : {"render", "plan", "apply", "status", "purge"}) {
      check_keeps_secret(desk.ok({command, "s.json"}), token);
      check_keeps_secret(desk.ok({command, "s.json", "--json"}), token);
    }
    CHECK(desk.names() == Words{"web"});
    desk.ok({"purge", "s.json", "--yes"});
    CHECK(desk.services().empty());
  }
}

REAL_CONSUL_TEST("mutual TLS and a unix socket both reach the agent") {
  ConsulDesk desk{{.tls = true, .unix_socket = true}};
  const auto config = desk.consul.config();
  desk.dir.write("s.json", definitions({{{"name", "web"}}}));

  const auto untrusted = desk.run({"apply", "s.json", "--http-addr", config.address});
  CHECK(untrusted.status == 1);
  CHECK(untrusted.err == containing("CONSUL_CACERT"));
  desk.env["CONSUL_CACERT"] = config.ca_file;
  const auto anonymous = desk.run({"apply", "s.json", "--http-addr", config.address});
  CHECK(anonymous.status == 1);
  CHECK(anonymous.err == containing("CONSUL_CLIENT_CERT"));

  desk.ok({"apply", "s.json", "--http-addr", config.address, "--client-cert", config.client_cert,
           "--client-key", config.client_key, "--tls-server-name", "server.dc1.consul"});
  CHECK(desk.names() == Words{"web"});
  desk.ok({"purge", "s.json", "--yes", "--http-addr", "unix://" + desk.consul.dir() / "consul.sock"});
  CHECK(desk.services().empty());
  CHECK(desk.proxy.requests().empty());
}

}  // namespace
}  // namespace consul_sync::testing
