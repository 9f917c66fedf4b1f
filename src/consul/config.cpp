#include <utility>

#include "base/environment.h"
#include "base/text.h"
#include "consul/client.h"
#include "consul_sync/connect.h"

namespace consul_sync {
namespace {

// The `consul` command reads a value that it cannot parse as false. Here it is an error, so that a typing
// mistake cannot turn verification off.
Result<> read_switch(const AgentConfig::Environment& environment, const std::string& name, bool& setting) {
  const auto text = environment(name).value_or("");
  const auto given = text.empty() ? setting : parse_boolean(text);
  if (!given)
    return fail(Error::Kind::invalid, name + " is " + in_quotes(text) + "; set it to true or false");
  setting = *given;
  return {};
}

}  // namespace

Result<AgentConfig> AgentConfig::from_env() { return from_env(environment_variable); }

Result<AgentConfig> AgentConfig::from_env(const Environment& environment) {
  const auto variable = [&](const char* name) { return environment(name).value_or(""); };
  AgentConfig config{.token = Secret{variable("CONSUL_HTTP_TOKEN")},
                     .token_file = variable("CONSUL_HTTP_TOKEN_FILE"),
                     .basic_auth = Secret{variable("CONSUL_HTTP_AUTH")},
                     .ca_file = variable("CONSUL_CACERT"),
                     .ca_path = variable("CONSUL_CAPATH"),
                     .client_cert = variable("CONSUL_CLIENT_CERT"),
                     .client_key = variable("CONSUL_CLIENT_KEY"),
                     .tls_server_name = variable("CONSUL_TLS_SERVER_NAME"),
                     .consul_namespace = variable("CONSUL_NAMESPACE"),
                     .partition = variable("CONSUL_PARTITION")};
  if (auto given = variable("CONSUL_HTTP_ADDR"); !given.empty()) config.address = std::move(given);
  return read_switch(environment, "CONSUL_HTTP_SSL", config.use_tls)
      .and_then([&] { return read_switch(environment, "CONSUL_HTTP_SSL_VERIFY", config.verify_tls); })
      .map([&] { return std::move(config); });
}

Result<> AgentConfig::validate() const {
  if (const auto loaded = consul::Client{*this}.reload(); !loaded) return fail(loaded.error());
  return {};
}

}  // namespace consul_sync
