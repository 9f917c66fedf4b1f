#include "cli/agent_flags.h"

#include <array>

#include "consul/endpoint.h"

namespace consul_sync::cli {
namespace {

struct AgentFlag {
  const char* name;
  const char* value;
  std::string AgentConfig::* field;
  const char* help;
};

constexpr std::array<AgentFlag, 9> agent_flag_table{{
    {"http-addr", "ADDR", &AgentConfig::address,
     "The agent's address: HOST:PORT, or an http://, https:// or unix:// URL (CONSUL_HTTP_ADDR). The default "
     "is "
     "127.0.0.1:8500."},
    {"token-file", "FILE", &AgentConfig::token_file,
     "A file that holds the ACL token (CONSUL_HTTP_TOKEN_FILE). To give the token itself, set "
     "CONSUL_HTTP_TOKEN."},
    {"ca-file", "FILE", &AgentConfig::ca_file, "The CA that signed the agent's certificate (CONSUL_CACERT)."},
    {"ca-path", "DIR", &AgentConfig::ca_path, "A directory of CA certificates (CONSUL_CAPATH)."},
    {"client-cert", "FILE", &AgentConfig::client_cert, "A certificate for mutual TLS (CONSUL_CLIENT_CERT)."},
    {"client-key", "FILE", &AgentConfig::client_key,
     "The client certificate's private key (CONSUL_CLIENT_KEY)."},
    {"tls-server-name", "NAME", &AgentConfig::tls_server_name,
     "The name in the agent's certificate (CONSUL_TLS_SERVER_NAME)."},
    {"namespace", "NAME", &AgentConfig::consul_namespace,
     "A Consul Enterprise namespace (CONSUL_NAMESPACE)."},
    {"partition", "NAME", &AgentConfig::partition, "A Consul Enterprise partition (CONSUL_PARTITION)."},
}};

}  // namespace

void AgentFlags::declare(Flags& flags) {
  flags.heading("Agent");
  for (const auto& flag : agent_flag_table)
    flags.option(flag.name, flag.value, into(given_.*flag.field), flag.help);
}

Result<AgentConfig> AgentFlags::config() const {
  auto merged = AgentConfig::from_env();
  if (!merged) return merged;
  for (const auto& flag : agent_flag_table) {
    if (!(given_.*flag.field).empty()) (*merged).*flag.field = given_.*flag.field;
  }
  if (const auto valid = merged->validate(); !valid) return fail(valid.error());
  return merged;
}

AgentConfig tuned_for_speed(AgentConfig config) {
  const auto endpoint = consul::parse_endpoint(config.address, config.use_tls);
  config.compress = !endpoint || !endpoint->is_local();
  return config;
}

std::string note_on_denial(const AgentConfig& config) {
  if (!config.token.empty() || !config.token_file.empty()) return "";
  return "no token is set; set CONSUL_HTTP_TOKEN, or give --token-file";
}

}  // namespace consul_sync::cli
