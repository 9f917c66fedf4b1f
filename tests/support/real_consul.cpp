#include "support/real_consul.h"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/eventually.h"
#include "support/ports.h"

namespace consul_sync::testing {
namespace {

std::string body_of_success(const http::Reply& reply) {
  if (reply.status != 200) throw std::runtime_error{fmt::format("consul: {} {}", reply.status, reply.body)};
  return reply.body;
}

}  // namespace

RealConsul::RealConsul(ConsulOptions options)
    : options_(std::move(options)),
      http_port_(free_port()),
      https_port_(options_.tls ? free_port() : -1),
      management_token_(options_.acls ? "5eed0000-0000-4000-8000-000000000001" : "") {
  if (options_.tls) make_certificates();
  dir_.write("config/agent.json", configuration());
  dir_.write("config/extra.hcl", options_.hcl);
  start();
}

std::string RealConsul::configuration() const {
  nlohmann::json json{
      {"node_name", node},
      {"bind_addr", "127.0.0.1"},
      {"disable_update_check", true},
      {"disable_coordinates", true},
      {"log_level", "warn"},
      {"connect", {{"enabled", false}}},
      {"ports",
       {{"http", http_port_},
        {"https", https_port_},
        {"server", free_port()},
        {"serf_lan", free_port()},
        {"serf_wan", -1},
        {"dns", -1},
        {"grpc", -1}}},
  };
  if (options_.data_dir || options_.no_servers) json["data_dir"] = dir_ / "data";
  if (options_.data_dir && !options_.no_servers) {
    json.update({{"server", true}, {"bootstrap", true}, {"performance", {{"raft_multiplier", 1}}}});
  }
  if (options_.unix_socket) json["addresses"]["http"] = "127.0.0.1 unix://" + dir_ / "consul.sock";
  if (options_.acls) {
    const auto& token = management_token_.reveal();
    json["primary_datacenter"] = "dc1";
    json["acl"] = {
        {"enabled", true}, {"default_policy", "deny"}, {"tokens", {{"master", token}, {"agent", token}}}};
  }
  if (options_.tls) {
    json.update({{"verify_incoming_https", true},
                 {"ca_file", dir_ / "consul-agent-ca.pem"},
                 {"cert_file", dir_ / "dc1-server-consul-0.pem"},
                 {"key_file", dir_ / "dc1-server-consul-0-key.pem"}});
  }
  return json.dump();
}

// The server's certificate names `server.dc1.consul`, `localhost` and 127.0.0.1.
void RealConsul::make_certificates() const {
  for (const auto& args : {std::vector<std::string>{"consul", "tls", "ca", "create"},
                           {"consul", "tls", "cert", "create", "-server"},
                           {"consul", "tls", "cert", "create", "-cli"}}) {
    const auto made = run({.args = args, .cwd = dir_.path()});
    if (made.status != 0) throw std::runtime_error{"consul tls: " + made.out + made.err};
  }
}

void RealConsul::start() {
  Command command{.args = {"consul", "agent", "-config-dir", dir_ / "config"}};
  if (!options_.data_dir && !options_.no_servers) command.args.emplace_back("-dev");
  // Consul 1.7 now and then panics as it starts, in a race of its own.
  for (int attempt = 0; attempt < 3; ++attempt) {
    process_.emplace(command);
    if (eventually([this] { return !process_->running() || is_ready(); }) && process_->running()) return;
    if (process_->err().find("panic") == std::string::npos) break;
  }
  throw std::runtime_error{"consul did not start:\n" + process_->out() + process_->err()};
}

// With servers, it is ready once its own health is in the catalog and tokens can be made.
bool RealConsul::is_ready() const {
  if (options_.no_servers) return get("/v1/agent/services").status == 200;
  return get(std::string{"/v1/health/node/"} + node).body.find("serfHealth") != std::string::npos &&
         (!options_.acls || get("/v1/acl/policies").status == 200);
}

void RealConsul::kill() { process_.reset(); }

void RealConsul::restart(Data data) {
  if (data == Data::kept && !options_.data_dir) throw std::logic_error{"keeping data needs a data_dir"};
  kill();
  if (data == Data::wiped) std::filesystem::remove_all(dir_ / "data");
  start();
}

std::string RealConsul::address() const { return loopback(http_port_); }

AgentConfig RealConsul::config() const {
  AgentConfig config{.address = address(), .token = management_token_};
  if (options_.unix_socket) config.address = "unix://" + dir_ / "consul.sock";
  if (options_.tls) {
    config.address = "https://" + loopback(https_port_);
    config.ca_file = dir_ / "consul-agent-ca.pem";
    config.client_cert = dir_ / "dc1-cli-consul-0.pem";
    config.client_key = dir_ / "dc1-cli-consul-0-key.pem";
  }
  return config;
}

http::Reply RealConsul::request(const char* method, const std::string& target, const std::string& body,
                                const std::optional<Secret>& token) const {
  const auto secret = token.value_or(management_token_);
  return send_request(address(), {method, target, body, {{"x-consul-token", secret.reveal()}}});
}

http::Reply RealConsul::get(const std::string& target, const std::optional<Secret>& token) const {
  return request("GET", target, "", token);
}

http::Reply RealConsul::put(const std::string& target, const std::string& body,
                            const std::optional<Secret>& token) const {
  return request("PUT", target, body, token);
}

Secret RealConsul::make_token(const std::string& rules) {
  using Json = nlohmann::json;
  const auto policy = fmt::format("policy-{}", ++tokens_made_);
  body_of_success(put("/v1/acl/policy", Json{{"Name", policy}, {"Rules", rules}}.dump()));
  const auto token =
      Json::parse(body_of_success(put("/v1/acl/token", R"({"Policies":[{"Name":")" + policy + R"("}]})")));
  const auto secret = token.at("SecretID").get<std::string>();
  accessors_[secret] = token.at("AccessorID").get<std::string>();
  return Secret{secret};
}

void RealConsul::delete_token(const Secret& token) {
  body_of_success(request("DELETE", "/v1/acl/token/" + accessors_.at(token.reveal()), "", {}));
}

}  // namespace consul_sync::testing
