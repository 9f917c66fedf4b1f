#include "target/agent/deregister.h"

#include <algorithm>

#include "base/text.h"
#include "model/ids.h"
#include "plan/own_checks.h"
#include "target/agent/node.h"
#include "target/errors.h"

namespace consul_sync {
namespace {

bool failed_as(const Result<>& result, Error::Kind kind) { return !result && result.error().kind == kind; }

Result<> register_as_critical(Agent& agent, Service service) {
  service.checks = {eviction_check(service.id)};
  return agent.register_service(service);
}

/// A registration carries the ID in its body, so it works for an ID that the agent cannot take from a URL.
Result<Outcome> evict(Agent& agent, const Service& service) {
  if (auto sent = register_as_critical(agent, service); !sent)
    return fail(explain_write("evict", service, sent.error()));
  return Outcome::evicting;
}

/// The agent clears the catalog only of a service that it holds, and with the token that registered it. So
/// the service is first registered once more with a token that works. It is critical then, and gets no
/// traffic.
Result<> register_and_deregister(Agent& agent, const Service& service) {
  auto registered = register_as_critical(agent, service);
  if (!registered && (is_unanswered(registered.error()) || failed_as(registered, Error::Kind::unreachable)))
    return registered;
  // If the registration failed in any other way, the service is still deregistered.
  auto result = agent.deregister_service(service.id, service.token);
  // The agent would refuse the same registration again, so only another failure is worth a retry.
  const bool refused = failed_as(registered, Error::Kind::rejected) ||
                       failed_as(registered, Error::Kind::denied) ||
                       failed_as(registered, Error::Kind::invalid);
  if (result && !registered && !refused) {
    // This kind of error says that the removal may have taken effect, so case twins are put back.
    return fail(Error::Kind::agent_fault,
                "it is gone from the agent, but may still be in the catalog: " + registered.error().message);
  }
  return result;
}

Result<> deregister(Agent& agent, const Service& service, Remove::Presence presence,
                    RegisteredWith registered_with) {
  const bool tokens_in_use = !service.token.empty() || agent.has_token();
  if (presence == Remove::Presence::lost || presence == Remove::Presence::removed ||
      (presence == Remove::Presence::listed && may_have_deleted_token(registered_with, tokens_in_use)))
    return register_and_deregister(agent, service);
  return agent.deregister_service(service.id, service.token);
}

/// A token that may not read the node sees nothing. Any other failure may mean that the servers are cut off.
bool may_be_in_catalog(Agent& agent, const ServiceId& id) {
  const auto node = read_catalog(agent, {});
  if (node) return std::ranges::count(node->services, id, &Service::id) > 0;
  return node.error().kind != Error::Kind::denied && node.error().kind != Error::Kind::not_found;
}

/// A twin whose checks are gone has probably been removed since the list. It is left to the agent's next full
/// sync, because a registration would bring it back with no check, and it would then pass for ever.
Result<> restore(Agent& agent, const CaseTwin& twin) {
  if (twin.has_checks) {
    const auto checks = agent.checks(twin.service.token);
    if (checks && std::ranges::count(*checks, twin.service.id, &CheckState::service) == 0) return {};
  }
  return agent.register_service(twin.service);
}

/// The critical check comes first, so that the service is never without one.
Result<> replace_checks(Agent& agent, const Stop& stop, const Secret& token) {
  auto result = agent.register_check(stop.service.id, stop_check(stop.service.id), token);
  for (const auto& check : stop.stale_checks) {
    if (result) result = agent.deregister_check(check, token);
  }
  return result;
}

}  // namespace

Result<Outcome> send_removal(Agent& agent, const Remove& removal) {
  auto service = removal.service;
  if (removal.presence == Remove::Presence::removed && !may_be_in_catalog(agent, service.id))
    return Outcome::unneeded;
  auto result = deregister(agent, service, removal.presence, removal.registered_with);
  // A task's token is often revoked as the task stops, so the connection's token is tried next.
  if (failed_as(result, Error::Kind::denied) && !service.token.empty()) {
    service.token = {};
    result = deregister(agent, service, removal.presence, RegisteredWith::replaced_token);
  }
  if (failed_as(result, Error::Kind::rejected) && may_need_eviction(service.id)) return evict(agent, service);

  if (result || may_have_taken_effect(result.error())) {
    for (const auto& twin : removal.case_twins) {
      if (auto restored = restore(agent, twin); !restored && result)
        return fail(explain_write("put back in the catalog", twin.service, restored.error()));
    }
  }
  if (!result) return fail(explain_write("deregister", service, result.error()));
  return Outcome::done;
}

Result<> send_stop(Agent& agent, const Stop& stop) {
  auto result = replace_checks(agent, stop, stop.service.token);
  if (failed_as(result, Error::Kind::denied) && !stop.service.token.empty())
    result = replace_checks(agent, stop, {});
  return result.map_error([&](const Error& error) { return explain_write("stop", stop.service, error); });
}

Result<Outcome> send_eviction(Agent& agent, const Evict& eviction) {
  if (eviction.under_way) return Outcome::evicting;
  // Recent agents can address more IDs than old ones, so the usual request is tried first.
  const auto& service = eviction.service;
  const auto result = agent.deregister_service(service.id, service.token);
  if (result) return Outcome::done;
  if (failed_as(result, Error::Kind::redirected) || failed_as(result, Error::Kind::rejected))
    return evict(agent, service);
  return fail(explain_write("deregister", service, result.error()));
}

}  // namespace consul_sync
