#include <map>

#include "consul/endpoint.h"
#include "consul_sync/connect.h"
#include "support/samples.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

Result<AgentConfig> config_from(const std::map<std::string, std::string>& variables) {
  return AgentConfig::from_env([&](const std::string& name) -> std::optional<std::string> {
    if (!variables.contains(name)) return {};
    return variables.at(name);
  });
}

TEST_CASE("addresses read as they do for the consul command") {
  const std::map<std::string, std::string> rows{
      {"127.0.0.1:8500", "http://127.0.0.1:8500"},
      {":8500", "http://127.0.0.1:8500"},
      {"[::1]:8500", "http://[::1]:8500"},
      {"http://[::1]", "http://[::1]:80"},
      {"https://consul.example.test/", "https://consul.example.test:443"},
      {"http://h:1/behind/proxy/", "http://h:1/behind/proxy"},
      {"unix:///run/consul.sock", "unix:///run/consul.sock"},
  };
  for (const auto& [given, read] : rows) CHECK(must(consul::parse_endpoint(given, false)).str() == read);
  CHECK(must(consul::parse_endpoint("http://h:1", true)).str() == "https://h:1");
  for (const auto* bad :
       {"", "ftp://h", "h:0", "h:70000", "h:x", "::1:8500", "h:1/a b", "h\r\n:1", "unix://"}) {
    CAPTURE(bad);
    CHECK(error_of(consul::parse_endpoint(bad, false)) == containing("write host:port"));
  }
}

TEST_CASE("an address that may hold a secret is not repeated") {
  for (const auto* address : {"http://me:hunter2@h:1", "http://h:1/?token=hunter2"}) {
    const auto message = error_of(consul::parse_endpoint(address, false));
    CHECK(message == containing("cannot use the Consul address"));
    CHECK(message != containing("hunter2"));
  }
}

TEST_CASE("the CONSUL_ variables are read, and a typo does not turn verification off") {
  const auto config = must(config_from({{"CONSUL_HTTP_ADDR", "h:1"},
                                        {"CONSUL_HTTP_TOKEN", "t"},
                                        {"CONSUL_HTTP_SSL", "1"},
                                        {"CONSUL_HTTP_SSL_VERIFY", "False"},
                                        {"CONSUL_NAMESPACE", "team"}}));
  CHECK(config.address == "h:1");
  CHECK(config.token == Secret{"t"});
  CHECK(config.use_tls);
  CHECK_FALSE(config.verify_tls);
  CHECK(config.consul_namespace == "team");
  CHECK(must(config_from({{"CONSUL_HTTP_ADDR", ""}})).address == "127.0.0.1:8500");
  CHECK(error_of(config_from({{"CONSUL_HTTP_SSL_VERIFY", "ture"}})) == containing("CONSUL_HTTP_SSL_VERIFY"));
}

TEST_CASE("a bad file is found before the first request, and its contents stay unsaid") {
  const TempDir dir;
  const auto junk = dir.write("junk", "hunter2\nsecond line");
  const struct {
    AgentConfig config;
    const char* words;
  } rows[] = {
      {{.token_file = dir / "absent"}, "No such file"},
      {{.token_file = dir.path()}, "Is a directory"},
      {{.token_file = junk}, "the token alone"},
      {{.use_tls = true, .ca_file = junk}, "no PEM certificate"},
      {{.use_tls = true, .ca_path = dir / "absent"}, "CA directory"},
      {{.use_tls = true, .client_cert = junk}, "both or neither"},
      {{.use_tls = true, .client_cert = junk, .client_key = junk}, "no usable PEM certificate"},
  };
  for (const auto& row : rows) {
    CHECK(error_of(row.config.validate()) == containing(row.words));
    CHECK(error_of(row.config.validate()) != containing("hunter2"));
  }
}

}  // namespace
}  // namespace consul_sync::testing
