#include "target/agent/agent_target.h"

#include <utility>

#include "base/overloaded.h"
#include "target/agent/connection.h"
#include "target/agent/deregister.h"
#include "target/agent/register.h"
#include "target/errors.h"

namespace consul_sync {
namespace {

Error explain_list(Error error) {
  if (error.kind == Error::Kind::unreachable || error.kind == Error::Kind::invalid) return error;
  error.message = "cannot list the agent's services: " + error.message;
  if (error.kind == Error::Kind::denied)
    error.message += "; check the token (CONSUL_HTTP_TOKEN or CONSUL_HTTP_TOKEN_FILE)";
  const bool has_advice = error.message.find("http_max_conns_per_client") != std::string::npos;
  if (error.kind == Error::Kind::not_found || error.kind == Error::Kind::redirected ||
      (error.kind == Error::Kind::no_answer && !has_advice)) {
    error.message += "; check that the address (CONSUL_HTTP_ADDR) is the agent's HTTP port, usually 8500";
  }
  return error;
}

Result<Lists> read_lists(Agent& agent, const Secret& token) {
  auto services = agent.services(token);
  if (!services) return fail(services.error());
  auto checks = agent.checks(token);
  if (!checks) return fail(checks.error());
  for (auto& service : *services) service.token = token;
  return Lists{std::move(*services), std::move(*checks)};
}

}  // namespace

bool AgentTarget::has_token() const {
  return calling_agent([&] { return Result<bool>{agent_.has_token()}; }).value_or(true);
}

Result<Lists> AgentTarget::list(const Secret& token) {
  auto lists = calling_agent([&] { return read_lists(agent_, token); });
  // If a service's own token is denied, only that service fails, when it is written.
  if (!lists && !token.empty() && lists.error().kind == Error::Kind::denied) return Lists{};
  return std::move(lists).map_error(explain_list);
}

Result<Outcome> AgentTarget::write(const Action& action, const NodeName& node) {
  if (const auto& service = service_of(action); service.node) {
    return fail(failure_to(
        "register", service,
        {Error::Kind::invalid, "it has a node, so it belongs in the catalog and not on an agent"}));
  }
  const auto done = [] { return Outcome::done; };
  const Overloaded send{
      [&](const Register& registration) { return send_registration(agent_, registration).map(done); },
      [&](const Update& update) { return send_update(agent_, update, node).map(done); },
      [&](const Remove& removal) { return send_removal(agent_, removal); },
      [&](const Evict& eviction) { return send_eviction(agent_, eviction); },
      [](const Conflict& conflict) { return Result<Outcome>{fail(explain(conflict))}; }};
  return calling_agent([&] { return std::visit(send, action); });
}

Result<> AgentTarget::set_maintenance(const Service& service, const std::optional<std::string>& reason) {
  return calling_agent([&] { return agent_.set_maintenance(service.id, reason, service.token); })
      .map_error(
          [&](const Error& error) { return explain_write("set maintenance mode on", service, error); });
}

Result<> AgentTarget::report(const CheckResult& result) {
  return calling_agent(
      [&] { return agent_.update_ttl(result.check, result.health, result.output, result.token); });
}

Result<bool> AgentTarget::reload_credentials() { return consul_sync::reload_credentials(agent_); }

std::unique_ptr<Target> AgentTarget::another_connection() const {
  auto connection = connect_again(agent_);
  return connection ? std::make_unique<AgentTarget>(std::move(*connection)) : nullptr;
}

void AgentTarget::cancel() { cancel_requests(agent_); }

}  // namespace consul_sync
