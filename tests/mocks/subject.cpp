#include "mocks/subject.h"

#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "agent/words.h"

namespace consul_sync::testing {

Subject::Subject(Kind kind, const ConsulOptions& options) {
  if (kind == Kind::real) {
    management_token_ = real_.emplace(options).management_token();
    return;
  }
  management_token_ = Secret{options.acls ? "management" : ""};
  fake_.emplace(mocks::FakeOptions{.node = RealConsul::node,
                                   .management_token = management_token_,
                                   .pace = mocks::ManualClock::Pace::real,
                                   .central_service_config = options.hcl == central_service_config});
  if (options.no_servers) fake_->set_servers(mocks::FakeAgent::Servers::absent);
  server_ = mocks::FakeServer::listen(*fake_).value();
}

http::Reply Subject::send(const std::string& method, const std::string& target, const std::string& body,
                          const std::optional<Secret>& token) const {
  return send_request(address(), {method,
                                  target.starts_with('/') ? target : "/v1/agent/" + target,
                                  body,
                                  {{"x-consul-token", token.value_or(management_token_).reveal()}}});
}

std::string Subject::at(const std::string& target, const std::string& pointer,
                        const std::optional<Secret>& token) const {
  const auto json = nlohmann::json::parse(send("GET", target, "", token).body);
  const nlohmann::json::json_pointer where{pointer};
  return json.contains(where) ? json.at(where).dump() : "absent";
}

std::string Subject::keys(const std::string& target, const std::string& pointer,
                          const std::optional<Secret>& token) const {
  std::vector<std::string> found;
  const auto object = nlohmann::json::parse(at(target, pointer, token));
  // A real server lists itself in the catalog.
  for (const auto& item : object.items()) {
    if (item.key() != "consul") found.push_back(item.key());
  }
  return fmt::format("{}", fmt::join(found, " "));
}

Secret Subject::make_token(const mocks::Policy& policy) {
  if (fake_) {
    Secret token{fmt::format("token-{}", ++tokens_made_)};
    fake_->set_token(token, policy);
    return token;
  }
  std::string rules;
  const auto add_rule = [&](std::string_view kind, std::string_view name, mocks::Policy::Access access) {
    rules += fmt::format("{} \"{}\" {{ policy = \"{}\" }}\n", kind, name, mocks::word_for(access));
  };
  add_rule("node_prefix", "", policy.node);
  add_rule("agent_prefix", "", policy.agent);
  for (const auto& [name, access] : policy.services) add_rule("service", name, access);
  for (const auto& [prefix, access] : policy.service_prefixes) add_rule("service_prefix", prefix, access);
  return real_->make_token(rules);
}

void Subject::delete_token(const Secret& token) {
  fake_ ? fake_->delete_token(token) : real_->delete_token(token);
}

void Subject::write_proxy_defaults() {
  if (fake_) return fake_->set_proxy_defaults(MeshGatewayMode::local);
  REQUIRE(put("/v1/config", R"({"Kind":"proxy-defaults","Name":"global","MeshGateway":{"Mode":"local"}})") ==
          200);
}

void Subject::restart(mocks::FakeAgent::Data data) {
  if (fake_) return fake_->restart(data);
  real_->restart(data == mocks::FakeAgent::Data::kept ? RealConsul::Data::kept : RealConsul::Data::wiped);
}

void Subject::note_probe_result(const std::string& target, Health health) {
  if (fake_) fake_->set_probe_result(target, health);
}

}  // namespace consul_sync::testing
