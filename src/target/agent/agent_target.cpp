#include "target/agent/agent_target.h"

#include <algorithm>
#include <iterator>
#include <random>
#include <utility>

#include "base/collections.h"
#include "base/overloaded.h"
#include "model/ids.h"
#include "plan/own_checks.h"
#include "target/agent/connection.h"
#include "target/agent/deregister.h"
#include "target/agent/drift_watch.h"
#include "target/agent/node.h"
#include "target/agent/register.h"
#include "target/errors.h"

namespace consul_sync {
namespace {

Error explain_list(Error error) {
  if (error.kind == Error::Kind::unreachable || error.kind == Error::Kind::invalid) return error;
  error.message = "cannot list the agent's services: " + error.message;
  if (error.kind == Error::Kind::denied)
    error.message += "; check the token (CONSUL_HTTP_TOKEN or CONSUL_HTTP_TOKEN_FILE)";
  if (error.kind == Error::Kind::not_found || error.kind == Error::Kind::redirected ||
      (error.kind == Error::Kind::no_answer && error.remedy == Remedy::none)) {
    error.message += "; check that the address (CONSUL_HTTP_ADDR) is the agent's HTTP port, usually 8500";
  }
  return error;
}

Result<Listing> read_lists(Agent& agent, const Secret& token) {
  auto services = agent.services(token);
  if (!services) return fail(services.error());
  auto checks = agent.checks(token);
  if (!checks) return fail(checks.error());
  for (auto& service : *services) service.token = token;
  return Listing{.services = {std::move_iterator{services->begin()}, std::move_iterator{services->end()}},
                 .checks = {std::move_iterator{checks->begin()}, std::move_iterator{checks->end()}},
                 .hidden_by_acls = agent.services_were_filtered(),
                 .services_keep_their_token = agent.has_token()};
}

Result<Outcome> send_action(Agent& agent, const Action& action) {
  const auto done = [] { return Outcome::done; };
  const Overloaded send{
      [&](const Register& registration) { return send_registration(agent, registration).map(done); },
      [&](const Update& update) { return send_update(agent, update).map(done); },
      [&](const Remove& removal) { return send_removal(agent, removal); },
      [&](const Evict& eviction) { return send_eviction(agent, eviction); },
      [&](const Stop& stop) { return send_stop(agent, stop).map(done); },
      [](const Conflict& conflict) { return Result<Outcome>{fail(explain(conflict))}; }};
  return calling_agent([&] { return std::visit(send, action); });
}

/// The agent takes the maintenance check out of the catalog with the token that registered that check, and
/// fails in silence if that token has been deleted. So the check is first registered with today's token.
Result<> end_maintenance(Agent& agent, const Service& service) {
  if (agent.has_token() || !service.token.empty()) {
    auto renewed = agent.checks(service.token).and_then([&](const std::vector<CheckState>& checks) {
      const auto mode = std::ranges::find(checks, maintenance_check_id(service.id), &CheckState::id);
      return mode == checks.end()
                 ? Result<>{}
                 : agent.register_check(service.id, maintenance_check(service.id, mode->notes),
                                        service.token);
    });
    if (!renewed) return renewed;
  }
  return agent.set_maintenance(service.id, {}, service.token);
}

}  // namespace

Result<Listing> AgentTarget::list(const Secret& token) {
  auto listing = calling_agent([&] { return read_lists(agent_, token); });
  // If a service's own token is denied, only that service fails, when it is written.
  if (!listing && !token.empty() && listing.error().kind == Error::Kind::denied) {
    return calling_agent(
        [&] { return Result<Listing>{Listing{.services_keep_their_token = agent_.has_token()}}; });
  }
  return std::move(listing).map_error(explain_list);
}

Outcomes AgentTarget::write(std::span<const Action* const> actions) {
  return transformed(actions, [this](const Action* action) { return send_action(agent_, *action); });
}

Result<> AgentTarget::set_maintenance(const Service& service, const std::optional<std::string>& reason) {
  return calling_agent([&] {
           return reason ? agent_.set_maintenance(service.id, reason, service.token)
                         : end_maintenance(agent_, service);
         })
      .map_error(
          [&](const Error& error) { return explain_write("set maintenance mode on", service, error); });
}

std::vector<Result<>> AgentTarget::report(std::span<const CheckResult> results) {
  return transformed(results, [this](const CheckResult& result) {
    return calling_agent(
        [&] { return agent_.update_ttl(result.check, result.health, result.output, result.token); });
  });
}

Result<Observed> AgentTarget::published(const Observed& listed) {
  return calling_agent([&] { return read_catalog(agent_, listed.node()); }).map([](CatalogNode&& node) {
    return Observed{std::move(node.services), std::move(node.checks)};
  });
}

std::unique_ptr<Follower> AgentTarget::follow(TargetListener& listener, const SyncOptions& options) {
  if (!options.watch) return nullptr;
  return std::make_unique<DriftWatch>(agent_, listener, options.seed.value_or(std::random_device{}()));
}

Result<bool> AgentTarget::reload_credentials() { return consul_sync::reload_credentials(agent_); }

std::unique_ptr<Target> AgentTarget::another_connection() const {
  auto connection = connect_again(agent_);
  return connection ? std::make_unique<AgentTarget>(std::move(*connection)) : nullptr;
}

void AgentTarget::cancel() { cancel_requests(agent_); }

}  // namespace consul_sync
