#include "target/errors.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "plan/action.h"

namespace consul_sync {
namespace {

bool mentions(const Error& error, std::string_view words) {
  return error.message.find(words) != std::string::npos;
}

// Consul answers 403 for several causes, and only the text of its reply tells them apart.
std::string advice_on_denial(const Service& service, const Error& error) {
  if (is_unknown_token(error))
    return "; Consul does not know the token, so check that it is whole and still exists";
  if (mentions(error, "Endpoint is blocked"))
    return "; the agent's http_config.block_endpoints setting blocks this request";
  if (mentions(error, "primary-dc-down"))
    return "; the agent can reach none of the servers that look tokens up, so check Consul's servers";
  if (mentions(error, "lacks permission 'mesh:write'"))
    return R"(; the token needs the ACL rule mesh = "write")";
  if (mentions(error, "lacks permission 'service:"))
    return "; the token needs the ACL rule " + rules_for(service);
  if (mentions(error, "lacks permission")) return "";
  return "; the token needs the ACL rule " + rules_for(service) +
         ". If it has that, the agent may be unable to reach the servers that look tokens up";
}

std::string advice_on(const Service& service, const Error& error) {
  if (error.kind == Error::Kind::denied && error.remedy != Remedy::acl_rule)
    return advice_on_denial(service, error);
  if (error.kind == Error::Kind::redirected)
    return "; check that the address is the agent's own, and not a proxy's";
  if (mentions(error, "unknown field"))
    return "; this agent is too old for that field, so upgrade it or remove the field";
  return "";
}

}  // namespace

bool is_unanswered(const Error& error) {
  return error.kind == Error::Kind::no_answer || error.kind == Error::Kind::throttled;
}

bool may_have_taken_effect(const Error& error) {
  using enum Error::Kind;
  return error.kind == no_answer || error.kind == agent_fault || error.kind == garbled;
}

bool is_unknown_token(const Error& error) {
  return error.kind == Error::Kind::denied && mentions(error, "ACL not found");
}

Error explain_write(std::string_view verb, const Service& service, Error error) {
  if (mentions(error, "Scripts are disabled")) {
    error.message += "; enable script checks on the agent, or let consul-sync run the script";
    error.remedy = Remedy::run_scripts;
  } else {
    error.message += advice_on(service, error);
  }
  return failure_to(verb, service, std::move(error));
}

std::string rules_for(const Service& service) {
  const auto rule = [](const std::string& name) {
    return fmt::format(R"(service {} {{ policy = "write" }})", in_quotes(name));
  };
  auto rules = rule(service.name);
  if (service.sidecar) {
    rules += " and " +
             rule(service.sidecar->name.empty() ? service.name + "-sidecar-proxy" : service.sidecar->name);
  }
  if (service.proxy && !service.proxy->destination_service_name.empty()) {
    rules += " and " + rule(service.proxy->destination_service_name);
  }
  return rules;
}

}  // namespace consul_sync
